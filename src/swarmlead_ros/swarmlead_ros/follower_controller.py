"""The follower controller node: applies the scenario's follower rule."""

from dataclasses import dataclass

from swarmlead.lead.control import follower_commands
from swarmlead.settings import Settings
from swarmlead.swarm.state import Table
from swarmlead_ros import wire
from swarmlead_ros.controller import WARM_UP_POSES, Controller, Rows, load_rally
from swarmlead_ros.node import run
from swarmlead_ros.parameters import parameter


@dataclass(frozen=True)
class Parameters(Settings):
    scenario: str = parameter("rally", "The scenario whose rule, scale and limits apply.")
    leave_out: tuple[str, ...] = parameter((), "The robots that another controller drives.")


class FollowerController(Controller[Parameters]):
    def __init__(self) -> None:
        super().__init__("follower_controller", Parameters)
        self._scenario = load_rally(self.settings.scenario)
        follower_commands(self._scenario, WARM_UP_POSES)
        self.drive(self._scenario, self.settings.leave_out, all_others=True)

    def commands(self, poses: wire.Array, rows: Rows, memory: Table) -> wire.Array:
        return follower_commands(self._scenario, poses, memory)[rows]


def main() -> None:
    run(FollowerController)


if __name__ == "__main__":
    main()
