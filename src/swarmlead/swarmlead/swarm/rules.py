"""Follower rules: the shipped ones, and the shape of a user's own.

A rule is written as NumPy code over many followers at once, so it says `np.where`, not `if`.
"""

import functools
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from importlib.metadata import entry_points
from typing import Any, NamedTuple

import numpy as np

from swarmlead.errors import InputError
from swarmlead.settings import choose

ENTRY_POINTS = "swarmlead.follower_rules"
Values = Any  # one number for each of several agents: an array, or `Lanes` in a kernel


class Neighbour(NamedTuple):
    """Another agent, as seen from this one. Directions are unit vectors in the world's frame."""

    distance: Values
    toward_x: Values
    toward_y: Values
    heading_x: Values
    heading_y: Values
    radius: Values
    # These are ready sooner, as they need no square root.
    offset_x: Values
    offset_y: Values
    squared_distance: Values


class Zones(NamedTuple):
    """The scenario's follower constants."""

    repulsion_radius: float
    orientation_radius: float
    attraction_radius: float
    repulsion_weight: float
    orientation_weight: float
    attraction_weight: float


def along_sum(sums: tuple[Values, ...], zones: Zones) -> tuple[Values, Values]:
    """Head along the summed influence."""
    return sums[0], sums[1]


@dataclass(frozen=True)
class FollowerRule:
    """`influence(other, zones)` gives a tuple of terms for each agent in the attraction radius.

    `steer(sums, zones)` turns their sums into the desired direction; zero keeps the heading.
    """

    name: str
    influence: Callable[[Neighbour, Zones], tuple[Values, ...]] = field(compare=False)
    steer: Callable[[Any, Zones], tuple[Values, Values]] = field(default=along_sum, compare=False)
    # Survives the trip to a cluster's worker, which then compiles the rule only once.
    identity: str = field(default_factory=lambda: uuid.uuid4().hex, repr=False)


def _is_near(other: Neighbour, zones: Zones) -> Values:
    return other.squared_distance < zones.repulsion_radius**2


def zonal_influence(other: Neighbour, zones: Zones) -> tuple[Values, Values]:
    """Away from the near, along with the middling, toward the far."""
    near = _is_near(other, zones)
    radial = near | (other.squared_distance >= zones.orientation_radius**2)
    pull = np.where(near, -zones.repulsion_weight, zones.attraction_weight)
    weight = np.where(radial, pull, zones.orientation_weight)
    return (
        weight * np.where(radial, other.toward_x, other.heading_x),
        weight * np.where(radial, other.toward_y, other.heading_y),
    )


def priority_influence(other: Neighbour, zones: Zones) -> tuple[Values, ...]:
    """The zonal terms, those of the near alone, and a count of the near."""
    x, y = zonal_influence(other, zones)
    near = np.where(_is_near(other, zones), 1.0, 0.0)
    return x, y, near * x, near * y, near


def priority_steer(sums: tuple[Values, ...], zones: Zones) -> tuple[Values, Values]:
    """Anyone in the repulsion zone overrides the other zones."""
    x, y, away_x, away_y, near = sums
    return np.where(near > 0, away_x, x), np.where(near > 0, away_y, y)


SHIPPED = {
    "zonal": FollowerRule("zonal", zonal_influence, identity="shipped"),
    "priority": FollowerRule("priority", priority_influence, priority_steer, identity="shipped"),
}


def find_rule(rule: str | FollowerRule) -> FollowerRule:
    """Look a name up among the shipped rules and those that installed packages offer."""
    if isinstance(rule, FollowerRule):
        return rule
    if not isinstance(rule, str):
        raise InputError("rule must be a name or a FollowerRule")
    return SHIPPED.get(rule) or _installed_rule(rule)


@functools.cache
def _installed_rule(rule: str) -> FollowerRule:
    offered = {point.name: point for point in entry_points(group=ENTRY_POINTS)}
    name = choose(rule, [*SHIPPED, *offered], "rule")
    return SHIPPED.get(name) or offered[name].load()
