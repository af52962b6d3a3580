"""The constants of the flock, in units (u) and steps."""

import math
from dataclasses import dataclass
from typing import Literal

from swarmlead.errors import InputError
from swarmlead.settings import Settings, bounded

PATHS = ("literal", "sinusoid", "random")


@dataclass(frozen=True)
class FlockSettings(Settings):
    """Reynolds' flock in a box with a corner at the origin, and how its leaders move."""

    width: float = bounded(800.0, 1e-3, 1e7)
    height: float = bounded(400.0, 1e-3, 1e7)
    spread: float | None = bounded(None, 0, 1e7)  # of a start about the centre; unset: uniform
    speed: float = bounded(2.0, 1e-4, 1e3)
    acceleration: float = bounded(0.5, 0, 1e3)
    neighbour_radius: float = bounded(30.0, 1e-3, 1e7)
    leader_radius: float = bounded(60.0, 1e-3, 1e7)
    leader_weight: float = bounded(500.0, 0, 1e9)
    alignment_weight: float = bounded(1.0, 0, 1e6)
    cohesion_weight: float = bounded(0.2, 0, 1e6)
    separation_weight: float = bounded(1.0, 0, 1e6)
    path: Literal["literal", "sinusoid", "random"] = "literal"
    period: float = bounded(400.0, 2, 1e9)  # of the literal and sinusoid paths
    push: float = bounded(300.0, 0, 1e9)  # the literal leader's greatest acceleration
    turn: float = bounded(0.1, 0, math.pi)  # standard deviation of a random leader's turn

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.speed > min(self.width, self.height):
            raise InputError(
                f"speed is {self.speed:g}, but one step must fit in the "
                f"{self.width:g} x {self.height:g} box"
            )
