"""Swarms of self-propelled agents that turn toward what their neighbours ask of them."""

import cmath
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
    draw_goals,
    draw_leaders,
    draw_roles,
    draw_speeds,
)
from swarmlead.jit import kernel
from swarmlead.observe.naming.rule import length, times

_OPEN, _BOX, _TANK, _WRAPPED = range(4)


class _Rule(NamedTuple):
    spacing: float  # neighbours nearer than this repel
    align_within: float
    reach: float
    repel: float = 1.0
    align: float = 1.0
    attract: float = 1.0
    overrides: float = 0.0  # repulsion, where there is any, silences the other terms
    graded: float = 0.0  # terms change smoothly with distance, not by zone
    heeded: float = 0.0  # heed only so many neighbours; 0 for all
    salient: float = 0.0  # choose them by how their motion differs, not by distance
    blind: float = -2.0  # the cosine of the edge of the field of view
    inertia: float = 0.0
    gain: float = 1.0
    max_turn: float = 0.3
    delay: float = 0.0
    burst: float = 0.0  # steer only once in about so many steps, and coast between
    hurry: float = 0.0  # speed up toward what lies ahead
    pivots: float = 0.0  # slow down to turn, as a differential drive does
    match: float = 0.0  # take on the neighbours' speed
    charisma: float = 1.0  # a leader's weight as a neighbour
    social: float = 0.0  # how much a leader heeds the others, against 1 for its goal
    waits: float = 0.0  # a leader slows beyond this distance from the nearest follower
    wanders: float = 0.0  # goals are turns, not places
    walls: float = _OPEN
    room: float = 0.0


def zonal(dice: Dice, order: Order) -> Swarm:
    """Repulsion, alignment and attraction in three rings, as in Couzin's model."""
    return _run(dice, order, _zones(dice), draw_leaders(dice, order.agents, 0.15))


def informed(dice: Dice, order: Order) -> Swarm:
    """A minority that balances a preferred direction against its neighbours."""
    rule = _zones(dice)
    if dice.chance(0.5):
        rule = rule._replace(align_within=rule.reach, graded=0, align=1, attract=-1, overrides=1)
    rule = rule._replace(social=dice.scale(0.3, 4))
    return _run(dice, order, rule, draw_leaders(dice, order.agents, 0.75))


def alignment(dice: Dice, order: Order) -> Swarm:
    """Vicsek's model: each takes the mean heading within a radius, plus noise."""
    reach = dice.scale(6, 80)
    rule = _Rule(reach / 3, reach, reach, repel=0, attract=0, inertia=1, max_turn=math.pi)
    if dice.chance(0.4):
        rule = rule._replace(gain=dice.scale(0.1, 1), attract=-dice.maybe(0.6, 0.03, 0.4))
    return _run(dice, order, rule, draw_leaders(dice, order.agents))


def nearest(dice: Dice, order: Order) -> Swarm:
    """Each heeds a fixed number of neighbours, however far they are."""
    rule = _zones(dice)._replace(heeded=dice.count(1, 10), salient=dice.chance(0.25))
    if dice.chance(0.6):
        rule = rule._replace(align_within=1e9, attract=-dice.scale(0.05, 1), align=1, graded=0)
    rule = rule._replace(reach=rule.reach * 5)
    return _run(dice, order, rule, draw_leaders(dice, order.agents, 0.15))


def bursting(dice: Dice, order: Order) -> Swarm:
    """Fish that turn and kick now and then, and coast between kicks."""
    rule = _zones(dice)._replace(
        graded=1,
        heeded=dice.count(1, 6),
        burst=dice.scale(3, 15),
        max_turn=dice.between(0.6, 2),
        gain=dice.between(0.4, 1),
        hurry=dice.maybe(0.7, 0.1, 0.6),
    )
    return _run(dice, order, rule._replace(reach=rule.reach * 2), 1)


def _zones(dice: Dice) -> _Rule:
    spacing = dice.scale(2, 25)
    align_within = spacing * dice.scale(1.2, 7)
    return _Rule(
        spacing,
        align_within,
        align_within + spacing * dice.scale(1.5, 12),
        repel=dice.scale(0.5, 6),
        align=dice.scale(0.2, 4),
        attract=dice.scale(0.2, 2),
        overrides=dice.chance(0.45),
        graded=dice.chance(0.35),
        blind=-dice.between(0.2, 1) if dice.chance(0.4) else -2,
        inertia=dice.maybe(0.3, 0.2, 2),
        gain=1 if dice.chance(0.55) else dice.scale(0.08, 1),
        max_turn=dice.scale(0.06, 0.8),
        hurry=dice.maybe(0.3, 0.1, 0.8),
        pivots=dice.maybe(0.2, 0.3, 1),
        match=dice.maybe(0.25, 0.3, 0.95),
    )


def _run(dice: Dice, order: Order, rule: _Rule, leaders: int) -> Swarm:
    agents, steps = order.agents, order.steps
    size = rule.spacing * math.sqrt(agents) * dice.between(0.3, 0.8)
    walls = int(dice.random.choice(4, p=[0.62, 0.18, 0.15, 0.05]))
    if not rule.attract and dice.chance(0.6):
        walls = _WRAPPED if dice.chance(0.6) else _BOX
    room = 0 if walls == _OPEN else max(size * dice.scale(1.5, 8), 15)
    rule = rule._replace(
        delay=int(dice.maybe(0.3, 1, 8)),
        charisma=1 + dice.maybe(0.3 if rule.social else 0.6, 1, 4 * agents),
        social=rule.social or dice.maybe(0.15, 0.05, 0.5),
        waits=rule.spacing * dice.maybe(0.3, 1.5, 4),
        wanders=walls == _WRAPPED or (walls != _OPEN and dice.chance(0.4)),
        walls=walls,
        room=room,
    )
    pace = dice.scale(15, 250) * (3 if rule.social > 0.3 else 1)
    together = dice.chance(0.85) and not rule.wanders
    goals = np.empty((steps, agents), complex)
    for first in range(1 if together else leaders):
        if rule.wanders:
            bearings = draw_bearings(dice, steps + 1, pace)
            goal = bearings[1:] / bearings[:-1]
        else:
            goal = draw_goals(dice, steps, pace, room)
        goals[:, first :: 1 if together else leaders] = goal[:, None]
    if rule.wanders and leaders > 1:
        goals[:] = 1e9 * draw_bearings(dice, steps, pace)[:, None]
        rule = rule._replace(wanders=0)

    roles = draw_roles(dice, order, leaders)
    leading = roles == LEADER
    speeds = dice.factors(dice.maybe(0.45, 0.03, 0.45), agents) * np.exp(
        dice.maybe(0.4, 0.03, 0.4) * dice.drift(dice.scale(1, 60), steps, agents).real
    )
    own = draw_speeds(dice, steps, pace, 0.3 if rule.match else 0.8)[:, None]
    own = own * (1 if dice.chance(0.5) else dice.between(0.5, 1.1))
    speeds = np.where(leading, own * (speeds if dice.chance(0.5) else 1), speeds)
    noise = dice.maybe(0.95, 0.015, 0.6 if rule.max_turn > 3 else 0.4) * dice.factors(
        dice.maybe(0.4, 0.1, 0.6), agents
    )
    memory = dice.maybe(0.3, 1, 8)
    jolts = noise * dice.drift(memory, steps, agents).real / math.sqrt(1 + memory)
    jolts[leading] *= 1 if dice.chance(0.6) else dice.maybe(0.4, 0.2, 1.5)

    places = np.empty((steps, agents), complex)
    places[0] = size * dice.scatter(agents) * 0.7
    if room and dice.chance(0.3):
        places[0] = room * 0.7 * dice.random.uniform(-1, 1, (agents, 2)).view(complex)[:, 0]
    headings = dice.headings(agents) if dice.chance(0.6) else np.ones(agents, complex)
    kicks = dice.random.random((steps, agents)) * rule.burst < 1
    _advance(_Rule._make(map(float, rule)), places, headings, roles, goals, speeds, jolts, kicks)
    return Swarm(places, roles, rule.reach if not rule.heeded else min(rule.reach, 3 * size))


@kernel(inline="always", fastmath=True)
def unit(vector: complex) -> complex:
    return times(vector, 1 / (length(vector) + 1e-12))


@kernel(fastmath=True)
def _advance(
    rule: _Rule,
    places: np.ndarray,
    headings: np.ndarray,
    roles: np.ndarray,
    goals: np.ndarray,
    speeds: np.ndarray,
    jolts: np.ndarray,
    kicks: np.ndarray,
) -> None:
    steps, agents = places.shape
    courses, paces = np.empty_like(places), np.ones(places.shape)
    courses[0] = headings
    scratch = np.empty(agents, np.complex128), np.empty(agents), np.empty(agents)
    for step in range(steps - 1):
        then = max(step - int(rule.delay), 0)
        seen = places[then], courses[then], paces[then], roles[step]
        for one in range(agents):
            place, heading, pace = places[step, one], courses[step, one], paces[step, one]
            if roles[step, one] == STALLED:
                pace = 0.0
            elif kicks[step, one] or (roles[step, one] == LEADER and not rule.social):
                wish, their_pace, gap = _asked(rule, one, heading, seen, scratch)
                pace = speeds[step, one]
                if roles[step, one] == LEADER:
                    goal = goals[step, one]
                    wish = rule.social * wish + (
                        heading * goal if rule.wanders else unit(goal - place)
                    )
                    if rule.waits:
                        pace *= min(max(2 - gap / rule.waits, 0.15), 1.0)
                else:
                    pace += rule.match * (their_pace - pace)
                    pace *= 1 + rule.hurry * (wish / heading).real * min(gap / rule.spacing - 1, 1)
                if rule.walls == _TANK and length(place) > 0.8 * rule.room:
                    wish -= unit(place) * 8 * (length(place) / rule.room - 0.8)
                turn = cmath.phase(wish / heading) if length(wish) > 1e-9 else 0.0
                pace *= 1 - rule.pivots * min(1 - math.cos(turn), 1.0)
                if not (rule.wanders and roles[step, one] == LEADER):
                    turn *= rule.gain
                turn = min(max(turn, -rule.max_turn), rule.max_turn) + jolts[step, one]
                heading *= cmath.rect(1.0, turn)
                pace = min(pace, 3.0) * (1.5 if rule.burst and kicks[step, one] else 1.0)
                pace = 0.5 * (pace + paces[step, one]) if rule.match and not rule.burst else pace
            else:
                pace *= 1 - 0.6 / rule.burst
            place += heading * pace
            if rule.walls == _BOX:
                if abs(place.real) > rule.room and place.real * heading.real > 0:
                    heading = -heading.conjugate()
                if abs(place.imag) > rule.room and place.imag * heading.imag > 0:
                    heading = heading.conjugate()
            elif rule.walls == _WRAPPED:
                place = _wrapped(place, rule.room)
            places[step + 1, one], courses[step + 1, one] = place, heading
            paces[step + 1, one] = pace


@kernel(inline="always", fastmath=True)
def _wrapped(vector: complex, room: float) -> complex:
    laps = complex(np.rint(vector.real / (2 * room)), np.rint(vector.imag / (2 * room)))
    return vector - times(laps, 2 * room)


@kernel(fastmath=True)
def _asked(
    rule: _Rule,
    one: int,
    heading: complex,
    seen: tuple[np.ndarray, ...],
    scratch: tuple[np.ndarray, ...],
) -> tuple[complex, float, float]:
    """The heading that the neighbours ask for, their speed, and the gap to the nearest follower."""
    places, courses, paces, roles = seen
    offsets, distances, ranks = scratch
    gap = 1e9
    for other in range(len(places)):
        offset = places[other] - places[one]
        offsets[other] = offset = _wrapped(offset, rule.room) if rule.walls == _WRAPPED else offset
        distances[other] = distance = length(offset) + 1e-9
        hidden = (offset * heading.conjugate()).real < rule.blind * distance
        ranks[other] = 1e18 if other == one or hidden or distance > rule.reach else distance
        if other != one and roles[other] != LEADER:
            gap = min(gap, distance)
        if rule.salient:
            ranks[other] /= 1e-2 + length(courses[other] - heading)
    last = 1e15
    if 0 < rule.heeded < len(places):
        last = min(np.partition(ranks, int(rule.heeded) - 1)[int(rule.heeded) - 1], last)
    away, along, toward, pace, total = 0j, rule.inertia * heading, 0j, paces[one] * 1e-6, 1e-6
    for other in range(len(places)):
        if ranks[other] > last:
            continue
        distance, weight = distances[other], rule.charisma if roles[other] == LEADER else 1.0
        bearing = times(offsets[other], 1 / distance)
        pace, total = pace + weight * paces[other], total + weight
        if rule.graded:
            along += times(courses[other], weight / (1 + (distance / rule.align_within) ** 2))
        if distance < rule.spacing and rule.repel:
            away -= times(bearing, 2 - 2 * distance / rule.spacing if rule.graded else 1.0)
        elif rule.graded:
            toward += times(bearing, weight * min(distance / rule.spacing - 1, 4.0) / 3)
        else:
            if distance < rule.align_within:
                along += times(courses[other], weight)
            if distance >= rule.align_within or rule.attract < 0:  # negative: at any distance
                toward += times(bearing, weight)
    if rule.overrides and away != 0:
        return unit(away), pace / total, gap
    wish = rule.repel * away * math.sqrt(total) + rule.align * along + abs(rule.attract) * toward
    return unit(wish), pace / total, gap
