"""Vehicles or walkers in single file on a road, each keeping its distance to the one ahead."""

import math

import numpy as np

from swarmlead.calibration.cast import Dice, Order, Swarm, draw_roles, draw_speeds
from swarmlead.jit import kernel


def platoon(dice: Dice, order: Order) -> Swarm:
    """The first sets the speed. Without a leader the road is a ring, so each has one ahead."""
    agents, steps = order.agents, order.steps
    headway = dice.scale(2, 25) * dice.factors(dice.scale(0.05, 0.5), agents)
    least = headway.mean() * dice.scale(0.2, 1.2)
    quickness = dice.scale(0.5, 2) / headway * dice.factors(0.3, agents)
    gains = np.stack([quickness**2 * dice.scale(0.1, 0.6), quickness * dice.scale(0.3, 1)])
    lags = (headway * dice.maybe(0.7, 0.1, 0.5) * dice.factors(0.3, agents)).astype(int)
    wishes = draw_speeds(dice, steps, headway.mean() * dice.scale(4, 40), 0.0)
    jolts = dice.drift(headway.mean(), steps, agents).real * dice.scale(0.003, 0.08) * quickness
    along = np.empty((steps, agents))
    along[0] = -np.cumsum(least + headway * wishes[0])
    ring = 0.0 if order.led else float(np.sum(least + headway) * dice.between(0.8, 1.1))
    if ring:
        along[0] = -np.arange(agents) * ring / agents
    start = np.full(agents, wishes[0])
    _drive(along, start, wishes, jolts, np.minimum(gains, 0.5), lags, headway, least, ring)

    marks = np.linspace(along.min(), along.max() + 1, 4000)
    bend = headway.mean() * dice.scale(3, 300)
    pitch = marks[1] - marks[0]
    curvature = dice.drift(bend / pitch * dice.scale(0.1, 1), len(marks)).real / bend
    if dice.chance(0.3):
        curvature *= np.abs(curvature) > 1.2 / bend
    if ring:
        curvature[:] = 2 * math.pi / ring
    tangent = np.exp(1j * pitch * np.cumsum(curvature))
    road = np.cumsum(tangent) * pitch
    aside = least * dice.scale(0.003, 0.1) * dice.drift(300, 1000, agents).real
    lane = np.column_stack(
        [np.interp(a, marks[::4], b) for a, b in zip(along.T, aside.T, strict=True)]
    )
    places = np.interp(along, marks, road) + 1j * lane * np.interp(along, marks, tangent)
    return Swarm(places, draw_roles(dice, Order(agents, steps, order.led)), math.inf)


@kernel(fastmath=True)
def _drive(
    along: np.ndarray,
    start: np.ndarray,
    wishes: np.ndarray,
    jolts: np.ndarray,
    gains: np.ndarray,
    lags: np.ndarray,
    headway: np.ndarray,
    least: float,
    ring: float,
) -> None:
    speeds = np.empty_like(along)
    speeds[0] = start
    for step in range(len(along) - 1):
        for one in range(along.shape[1]):
            then, speed = max(step - lags[one], 0), speeds[step, one]
            if one == 0 and not ring:
                change = gains[1, 0] * (wishes[step] - speed)
                change = min(max(change, -0.25 / headway[0]), 0.2 / headway[0])
            else:
                gap = along[then, one - 1] - along[then, one] + ring * (one == 0)
                change = gains[0, one] * (gap - least - headway[one] * speed)
                change += gains[1, one] * (speeds[then, one - 1] - speed)
                if gap < least / 2:
                    change = -speed / 2
            speed = min(max(speed + change + jolts[step, one] * min(4 * speed, 1.0), 0.0), 3.0)
            speeds[step + 1, one], along[step + 1, one] = speed, along[step, one] + speed
