"""Says who really leads, as the built-in simulator does, for the browser view's "reveal"."""

from dataclasses import dataclass

from swarmlead.settings import Settings
from swarmlead_ros import wire
from swarmlead_ros.node import SwarmNode, run
from swarmlead_ros.parameters import parameter


@dataclass(frozen=True)
class Parameters(Settings):
    leaders: tuple[str, ...] = parameter((), "The names of the robots that lead.")


class Truth(SwarmNode[Parameters]):
    def __init__(self) -> None:
        super().__init__("truth", Parameters)
        self.publisher(wire.TRUTH)({"leaders": self.settings.leaders})


def main() -> None:
    run(Truth)


if __name__ == "__main__":
    main()
