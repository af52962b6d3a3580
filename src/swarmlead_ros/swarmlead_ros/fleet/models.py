"""The robots that a roster may name, by their makers' figures, in SI units."""

from typing import NamedTuple


class Model(NamedTuple):
    max_speed: float  # also the limit of each wheel
    max_turn: float
    track: float
    radius: float  # of the circle that the body sweeps when it turns on the spot
    stops_itself: bool  # when commands cease


MODELS = {
    "burger": Model(0.22, 2.84, 0.160, 0.11, False),
    "waffle": Model(0.26, 1.82, 0.287, 0.22, False),
    "turtlebot4": Model(0.306, 1.9, 0.233, 0.171, True),
}
