"""Swarms in which each agent follows particular others, after a delay of its own."""

import math
from typing import NamedTuple

import numpy as np

from swarmlead.calibration.cast import (
    FOLLOWER,
    LEADER,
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
    copy: float  # the share of the guide's velocity that is taken on
    pull: float  # speed for each unit of distance beyond the gap
    gap: float
    top_speed: float
    agility: float  # the share of the wished change of velocity made in one step
    body: float  # agents nearer than this push each other away
    turning: float = 0.0  # stations turn with the guide's heading
    waits: float = 0.0  # the leader stops when the next in rank is this far away
    restless: float = 0.0  # noise goes on at rest
    dish: float = 0.0  # the radius of a wall along which all must turn


def chain(dice: Dice, order: Order) -> Swarm:
    """Tandem pairs and files: each goes after the one before it."""
    gap = dice.scale(0.7, 25)
    rule = _draw_rule(dice, gap)._replace(
        copy=dice.maybe(0.4, 0.3, 1), waits=gap * dice.maybe(0.5, 1.5, 4)
    )
    rule = rule._replace(pull=dice.scale(0.5, 4) / max(gap, 2), body=gap * dice.maybe(0.5, 0.3, 1))
    guides = np.arange(order.agents)[:, None].repeat(2, axis=1) - 1
    lags = np.full(order.agents, dice.maybe(0.6, 1, 12)) * dice.factors(0.3, order.agents)
    if dice.chance(0.3):  # they keep to the trail
        rule, lags = rule._replace(gap=0, body=0), lags + gap
    return _run(dice, order, rule, guides, lags, np.zeros(order.agents, complex), gap)


def hierarchy(dice: Dice, order: Order) -> Swarm:
    """Each copies the turns of one or two of higher rank, wherever they fly, as pigeons do."""
    gap, ranks = dice.scale(1, 20), np.arange(order.agents)
    rule = _draw_rule(dice, gap * dice.maybe(0.5, 0.5, 2))
    rule = rule._replace(copy=dice.between(0.85, 1), pull=dice.maybe(0.85, 0.003, 0.08))
    guides = (ranks[:, None] * dice.random.random((order.agents, 2)) ** dice.scale(0.5, 4)).astype(
        int
    )
    if dice.chance(0.6):
        guides[:, 1] = guides[:, 0]
    lags = dice.scale(1, 15) * dice.factors(0.8, order.agents)
    stations = gap * dice.scatter(order.agents) * dice.maybe(0.7, 0.5, 2)
    return _run(dice, order, rule._replace(turning=dice.chance(0.3)), guides, lags, stations, gap)


def pursuit(dice: Dice, order: Order) -> Swarm:
    """All go after the leader itself, some soon and some late."""
    gap = dice.scale(1, 25)
    size = gap * math.sqrt(order.agents) / 2
    rule = _draw_rule(dice, size * dice.maybe(0.6, 0.3, 2))._replace(
        copy=dice.maybe(0.5, 0.4, 1), pull=dice.scale(0.015, 0.5), turning=dice.chance(0.4)
    )
    rule = rule._replace(body=gap * dice.maybe(0.6, 0.5, 1.2))
    lags = dice.maybe(0.8, 1, 40) * dice.random.uniform(0.1, 1, order.agents)
    stations = size * dice.scatter(order.agents) * dice.maybe(0.6, 0.2, 1)
    return _run(dice, order, rule, np.zeros((order.agents, 2), int), lags, stations, gap)


def _draw_rule(dice: Dice, gap: float) -> _Rule:
    agility = 1 if dice.chance(0.3) else dice.scale(0.12, 1)
    top_speed = 1 if dice.chance(0.15) else dice.scale(1.1, 3)
    return _Rule(0, 0, gap, top_speed, agility, gap * dice.maybe(0.4, 0.3, 0.8))


def _draw_succession(dice: Dice, order: Order) -> tuple[np.ndarray, np.ndarray]:
    """The roles, and who has each rank, at each step."""
    roles, ranks = draw_roles(dice, order._replace(stall=False)), np.arange(order.agents)
    first = (roles == LEADER).argmax(axis=1)[:, None]
    if not order.handover or dice.chance(0.35):  # all move up a rank
        return roles, (ranks + first) % order.agents
    # The lead goes to the rear, so that being always second is no sign of leading.
    roles, first = np.ascontiguousarray(roles[:, -ranks]), -first % order.agents
    return roles, np.where(ranks == 0, first, np.where(ranks == first, 0, ranks))


def _run(
    dice: Dice,
    order: Order,
    rule: _Rule,
    guides: np.ndarray,
    lags: np.ndarray,
    stations: np.ndarray,
    spacing: float,
) -> Swarm:
    """`guides`, `lags` and `stations` go by rank; the leader has rank 0."""
    agents, steps, pace = order.agents, order.steps, dice.scale(8, 200)
    roles, line = _draw_succession(dice, order)
    wishes = np.column_stack(
        [draw_bearings(dice, steps, pace) * draw_speeds(dice, steps, pace, 0.3) for _ in roles.T]
    )
    resolves = np.zeros(steps)  # a follower's weight on a course of its own
    if not order.led:  # each heeds all others alike, or nobody
        resolves[:] = 1 if dice.chance(0.45) else dice.between(0.15, 0.6)
        wishes *= dice.factors(dice.maybe(0.6, 0.05, 0.4), agents)
        if dice.chance(0.25):  # all answer to the same thing in their surroundings
            wishes[:] = wishes[:, :1] * dice.factors(dice.maybe(0.5, 0.01, 0.1), agents)
        guides, lags, stations = np.full_like(guides, -1), np.full(agents, lags[0]), 0 * stations
    elif steps > 300 and not order.handover and dice.chance(0.2):  # for a while nobody leads
        apart = np.roll(np.arange(steps) < steps * dice.between(0.1, 0.6), dice.count(1, steps))
        resolves[apart], roles[apart] = 1, FOLLOWER
        wishes[apart] *= dice.maybe(0.6, 0.1, 1)
    elif dice.chance(0.25):
        resolves[:] = dice.between(0.03, 0.3)
    size = spacing * math.sqrt(agents) + 5
    rule = rule._replace(restless=dice.chance(0.5), dish=size * dice.maybe(0.3, 2, 12))
    memory = dice.maybe(0.7, 1, 20)
    noise = dice.maybe(0.95, 0.02, 0.6) * dice.factors(dice.maybe(0.5, 0.1, 0.6), agents)
    jolts = noise * dice.drift(memory, steps, agents) / (1 + memory) ** 0.25
    jolts[roles == LEADER] *= 1 if dice.chance(0.6) else dice.maybe(0.5, 0.2, 1.5)
    lapses = np.zeros((steps, agents), np.bool_)
    if dice.chance(0.3):  # followers lose their guide for a while
        lapses = dice.drift(dice.scale(5, 50), steps, agents).real > dice.between(1, 2)
    places = np.empty((steps, agents), complex)
    places[0] = stations + spacing * dice.scatter(agents) * agents**0.5 * dice.scale(0.1, 0.7)
    if guides[-1, 0] == agents - 2 and dice.chance(0.8):
        places[0] = spacing * (0.2 * dice.scatter(agents) - np.arange(agents) * unit(wishes[0, 0]))
    links = guides, lags.astype(int), stations, line, line.argsort(axis=1)
    _advance(_Rule._make(map(float, rule)), places, roles, links, wishes, resolves, jolts, lapses)
    return Swarm(places, roles, math.inf)


@kernel(fastmath=True)
def _advance(
    rule: _Rule,
    places: np.ndarray,
    roles: np.ndarray,
    links: tuple[np.ndarray, ...],
    wishes: np.ndarray,
    resolves: np.ndarray,
    jolts: np.ndarray,
    lapses: np.ndarray,
) -> None:
    guides, lags, stations, line, ranks = links
    steps, agents = places.shape
    velocities, headings = np.zeros_like(places), np.ones_like(places)
    centres, drifts = np.zeros(steps, np.complex128), np.zeros(steps, np.complex128)
    veers = np.ones(agents, np.complex128)  # how far the wall has turned each one's own course
    for step in range(steps - 1):
        centres[step], drifts[step] = places[step].sum(), velocities[step].sum()
        for one in range(agents):
            place, rank = places[step, one], ranks[step, one]
            wish, then = wishes[step, one] * veers[one], max(step - lags[rank], 0)
            if rule.dish and length(place) > rule.dish and (wish / place).real > 0:
                along = unit(place) * (1j if (wish / place).imag > 0 else -1j) - 0.1 * unit(place)
                veers[one] *= unit(along / wish)
                wish = wishes[step, one] * veers[one]
            if roles[step, one] == LEADER:
                gap = length(places[step, line[step, 1]] - place)
                if rule.waits:
                    wish *= min(max(3 - 2 * gap / (rule.waits + lags[1]), 0.0), 1.0)
            else:
                if guides[rank, 0] < 0:
                    target = (centres[then] - places[then, one]) / (agents - 1)
                    course = (drifts[then] - velocities[then, one]) / (agents - 1)
                else:
                    a, b = line[step, guides[rank, 0]], line[step, guides[rank, 1]]
                    target = (places[then, a] + places[then, b]) * 0.5
                    target += stations[rank] * (headings[then, a] if rule.turning else 1 + 0j)
                    course = (velocities[then, a] + velocities[then, b]) * 0.5
                beyond = max(length(target - place) - rule.gap, 0.0)
                asked = rule.copy * course + rule.pull * beyond * unit(target - place)
                if lapses[step, one]:
                    asked = 0.5 * velocities[step, one] + 2 * jolts[step, one]
                wish = resolves[step] * wish + (1 - resolves[step]) * asked
                for other in range(agents if rule.body else 0):
                    offset = place - places[step, other]
                    if 0 < length(offset) < rule.body:
                        wish += unit(offset) * (1 - length(offset) / rule.body)
                wish = times(wish, min(rule.top_speed / (length(wish) + 1e-9), 1.0))
            wish += jolts[step, one] * (1.0 if rule.restless else min(length(wish) + 0.05, 1.0))
            velocity = velocities[step, one] + rule.agility * (wish - velocities[step, one])
            places[step + 1, one], velocities[step + 1, one] = place + velocity, velocity
            headings[step + 1, one] = unit(headings[step, one] + 0.3 * velocity)
