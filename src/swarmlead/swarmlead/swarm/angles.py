"""Trigonometry on lanes, good to float32 precision. The C library does one number at a time."""

import math

import numpy as np

from swarmlead.swarm.lanes import inline
from swarmlead.swarm.rules import Values


@inline
def atan2(y: Values, x: Values) -> Values:
    """The direction of `(x, y)`, and 0 for the zero vector."""
    ratio = np.minimum(abs(x), abs(y)) / np.maximum(np.maximum(abs(x), abs(y)), 1e-30)
    s = ratio * ratio
    s2 = s * s
    # Abramowitz and Stegun 4.4.49, grouped so that the multiplications overlap.
    low = (-0.3333314528 + 0.1999355085 * s) + s2 * (-0.1420889944 + 0.1065626393 * s)
    high = (-0.0752896400 + 0.0429096138 * s) + s2 * (-0.0161657367 + 0.0028662257 * s)
    angle = ratio + ratio * s * (low + s2 * s2 * high)
    angle = np.where(abs(y) > abs(x), math.pi / 2 - angle, angle)
    angle = np.where(x < 0, math.pi - angle, angle)
    return np.where(y < 0, -angle, angle)


@inline
def cos_sin(angle: Values) -> tuple[Values, Values]:
    """The unit vector of an angle in -pi..pi, from the series of half the angle."""
    half = 0.5 * angle
    s = half * half
    sine = half * (
        1 + s * (-1 / 6 + s * (1 / 120 + s * (-1 / 5040 + s * (1 / 362880 - s * (1 / 39916800)))))
    )
    tail = 1 / 40320 + s * (-1 / 3628800 + s * (1 / 479001600))
    cosine = 1 + s * (-1 / 2 + s * (1 / 24 + s * (-1 / 720 + s * tail)))
    return 1 - 2 * sine * sine, 2 * sine * cosine


@inline
def ahead_left(x: Values, y: Values, heading_x: Values, heading_y: Values) -> tuple[Values, Values]:
    """A world vector in the frame of an agent with that heading."""
    return heading_x * x + heading_y * y, heading_x * y - heading_y * x
