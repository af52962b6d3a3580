"""The robots that a roster may name, by their makers' figures, in SI units."""

from typing import NamedTuple

_BRAKING_SECONDS = 0.25  # what is left of half a second once a fault has been noticed


class Model(NamedTuple):
    max_speed: float  # also the limit of each wheel
    max_turn: float
    acceleration: float
    track: float
    radius: float  # of the circle that the body sweeps when it turns on the spot
    stops_itself: bool  # when commands cease

    @property
    def safe_speed(self) -> float:
        """The most that a wheel may do, so that the robot stands within 0.5 s of a fault."""
        return min(self.max_speed, self.acceleration * _BRAKING_SECONDS)


# A TurtleBot3 sets no acceleration limit; 2 m/s² is what its wheels hold in Gazebo.
MODELS = {
    "burger": Model(0.22, 2.84, 2.0, 0.160, 0.11, False),
    "waffle": Model(0.26, 1.82, 2.0, 0.287, 0.22, False),
    "turtlebot4": Model(0.306, 1.9, 0.9, 0.233, 0.171, True),
}
