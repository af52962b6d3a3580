"""The leader controller node: steers each of its robots by the goal and the robots in its range."""

from dataclasses import dataclass

from swarmlead.errors import InputError
from swarmlead.lead.control import leader_commands
from swarmlead.lead.policy import load_policy
from swarmlead.settings import Settings
from swarmlead.swarm.state import Table
from swarmlead_ros import wire
from swarmlead_ros.controller import WARM_UP_POSES, Controller, Rows, load_rally
from swarmlead_ros.node import run
from swarmlead_ros.parameters import parameter


@dataclass(frozen=True)
class Parameters(Settings):
    robots: tuple[str, ...] = parameter((), "The names of the robots to drive; at least one.")
    scenario: str = parameter("rally", "The scenario whose scale, limits and range apply.")
    policy: str = parameter("", "A policy file or 'baseline', if not the scenario's champion.")


class LeaderController(Controller[Parameters]):
    def __init__(self) -> None:
        super().__init__("leader_controller", Parameters)
        if not self.settings.robots:
            raise InputError("robots is empty; name the leaders, as in -p robots:=[robot_0]")
        self._scenario = load_rally(self.settings.scenario)
        self._policy = load_policy(self.settings.policy or None, self._scenario)
        leader_commands(self._scenario, self._policy, WARM_UP_POSES, [0], (1.0, 0.0))
        self._goal: wire.Array | None = None
        self.subscribe(wire.GOAL, self._on_goal)
        self.drive(self._scenario, self.settings.robots, all_others=False)

    def _on_goal(self, goal: wire.Array) -> None:
        self._goal = goal

    def commands(self, poses: wire.Array, rows: Rows, memory: Table) -> wire.Array | None:
        if self._goal is None:
            return None
        return leader_commands(self._scenario, self._policy, poses, rows, self._goal, memory)


def main() -> None:
    run(LeaderController)


if __name__ == "__main__":
    main()
