"""A group on the move whose members follow one another, and shy from a driver that trails them."""

import math
from typing import NamedTuple

import numpy as np

from swarmlead.calibration.cast import (
    LEADER,
    STALLED,
    Dice,
    Order,
    Swarm,
    draw_bearings,
    draw_roles,
    draw_speeds,
)
from swarmlead.calibration.steering import unit
from swarmlead.jit import kernel
from swarmlead.observe.naming.rule import length, times


class _Rule(NamedTuple):
    spacing: float
    forward: float  # how much more those ahead count than those behind
    attract: float
    match: float
    flee: float
    fright: float  # the distance at which fear has halved
    calm: float  # the speed without fear
    delay: float
    agility: float
    stand_off: float
    driver_speed: float
    driver_agility: float
    anticipates: float  # the share of the group's velocity that the driver takes on


def chase(dice: Dice, order: Order) -> Swarm:
    """Unlike a herd that only flees, these have wills of their own, and turns spread among them."""
    agents, steps, spacing = order.agents, order.steps, dice.scale(2, 20)
    size, agility = 0.6 * spacing * math.sqrt(agents), dice.scale(0.05, 0.8)
    stand_off = size * dice.scale(0.3, 3)
    rule = _Rule(
        spacing,
        forward=dice.between(0, 1) * dice.chance(0.7),
        attract=dice.scale(0.15, 1.2),
        match=dice.between(0.3, 1),
        flee=dice.scale(0.1, 1.5),
        fright=(size + stand_off) * dice.scale(0.6, 3),
        calm=dice.between(0.1, 1) if order.led else dice.between(0.6, 1),
        delay=int(dice.maybe(0.6, 1, 0.6 / agility + 1)),
        agility=agility,
        stand_off=stand_off,
        driver_speed=dice.scale(1.1, 3),
        driver_agility=min(agility * dice.scale(0.5, 3), 1),
        anticipates=dice.between(0, 1),
    )
    roles = draw_roles(dice, order._replace(handover=False))
    bearings = draw_bearings(dice, steps, dice.scale(80, 1000))
    sway = dice.maybe(0.85, 0.1, 0.9) * dice.drift(dice.scale(10, 100), steps).real
    posts = -bearings * np.exp(1j * sway)
    posts *= np.exp(dice.maybe(0.7, 0.1, 0.5) * dice.drift(dice.scale(10, 100), steps).real)
    efforts = draw_speeds(dice, steps, dice.scale(15, 100), 0.6)
    whims = dice.scale(0.05, 0.5) * dice.drift(dice.scale(2, 60), steps, agents)
    whims *= dice.factors(dice.maybe(0.7, 0.1, 0.7), agents)
    paces = dice.factors(dice.maybe(0.7, 0.03, 0.25), agents) * np.exp(
        dice.maybe(0.7, 0.05, 0.35) * dice.drift(dice.scale(3, 60), steps, agents).real
    )
    sociable = dice.factors(dice.maybe(0.7, 0.1, 0.7), agents)
    places = np.empty((steps, agents), complex)
    places[0] = 0.7 * size * dice.scatter(agents)
    if order.led:
        places[0, 0] = posts[0] * (size + stand_off) * dice.between(1, 1.5)
    start = bearings[0] * dice.between(0.1, 1) + 0.2 * dice.scatter(agents)
    traits = whims, paces, sociable
    _advance(_Rule._make(map(float, rule)), places, start, roles, posts, efforts, traits)
    return Swarm(places, roles, 2 * rule.fright)


@kernel(fastmath=True)
def _advance(
    rule: _Rule,
    places: np.ndarray,
    start: np.ndarray,
    roles: np.ndarray,
    posts: np.ndarray,
    efforts: np.ndarray,
    traits: tuple[np.ndarray, ...],
) -> None:
    whims, paces, sociable = traits
    steps, agents = places.shape
    drivers = int(roles[0, 0] == LEADER)
    velocities = np.empty_like(places)
    velocities[0] = start
    for step in range(steps - 1):
        now, seen = places[step], velocities[max(step - int(rule.delay), 0)]
        for one in range(agents):
            velocity, agility = velocities[step, one], rule.agility
            if one < drivers:
                middle = now[1:].mean()
                post = middle + posts[step] * (1.4 * np.abs(now[1:] - middle).mean())
                post += posts[step] * rule.stand_off
                wish = rule.anticipates * seen[1:].mean() + 0.5 * whims[step, one]
                wish += (post - now[0]) * min(2 / rule.stand_off, 0.5 * rule.driver_agility)
                wish = unit(wish) * min(length(wish), rule.driver_speed) * efforts[step]
                agility = rule.driver_agility
            else:
                heading, away, toward, course, total = unit(velocity), 0j, 0j, 0j, 1e-9
                for other in range(drivers, agents):
                    offset = times(now[other] - now[one], 1 / rule.spacing)
                    distance, bearing = length(offset), unit(offset)
                    weight = (other != one) / (1 + distance * distance / 4)
                    weight *= 1 + rule.forward * (bearing * heading.conjugate()).real
                    away -= times(bearing, max(1 - distance, 0.0))
                    toward += times(bearing, weight * min(distance / 2, 2.0))
                    course, total = course + times(seen[other], weight), total + weight
                from_driver = now[one] - now[0]
                fear = drivers / (1 + (length(from_driver) / rule.fright) ** 4)
                social = times(rule.attract * toward + rule.match * course, sociable[one] / total)
                wish = 0.5 * heading + social + 1.5 * away + whims[step, one]
                wish += rule.flee * fear * unit(from_driver)
                pace = paces[step, one] * (rule.calm + (1.3 - rule.calm) * fear)
                pace += 0.8 * rule.match * (length(course) / total - pace)
                pace *= 1 + 0.4 * rule.attract * (toward * heading.conjugate()).real / total
                wish = unit(wish) * min(pace, 3.0)
            velocity = (velocity + agility * (wish - velocity)) * (roles[step, one] != STALLED)
            velocities[step + 1, one], places[step + 1, one] = velocity, now[one] + velocity
