"""Swarms moved by forces: springs and shared velocity, or the fear of a herder."""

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
from swarmlead.calibration.steering import unit
from swarmlead.jit import kernel
from swarmlead.observe.naming.rule import length, times


class _Springs(NamedTuple):
    spacing: float
    reach: float
    repel: float
    attract: float
    match: float
    fading: float  # the power of distance by which a neighbour's weight falls
    propulsion: float  # toward a speed of 1
    drag: float
    charisma: float
    social: float  # how much a leader still feels the others
    resolve: float


def springs(dice: Dice, order: Order) -> Swarm:
    """Potentials and velocity consensus, after Cucker and Smale, D'Orsogna and Olfati-Saber."""
    agents, steps, spacing = order.agents, order.steps, dice.scale(3, 30)
    rule = _Springs(
        spacing,
        spacing * dice.scale(1.6, 20),
        repel=dice.maybe(0.8, 0.03, 0.5),
        attract=dice.maybe(0.8, 0.1, 2) / spacing / 3,
        match=dice.scale(0.03, 0.7),
        fading=dice.maybe(0.6, 0.3, 2),
        propulsion=dice.maybe(0.55 if order.led else 0.8, 0.02, 0.4),
        drag=dice.maybe(0.2, 0.003, 0.05),
        charisma=1 + dice.maybe(0.6, 1, 2 * agents),
        social=dice.chance(0.35),
        resolve=dice.scale(0.1, 1),
    )
    roles, pace = draw_roles(dice, order, draw_leaders(dice, agents)), dice.scale(20, 250)
    goals = draw_goals(dice, steps, pace, pace * dice.maybe(0.25, 0.7, 3))
    speeds = draw_speeds(dice, steps, pace) * dice.between(0.6, 1.1)
    memory = dice.maybe(0.4, 1, 15)
    noise = dice.maybe(0.95, 0.005, 0.15) * dice.factors(dice.maybe(0.4, 0.1, 0.6), agents)
    jolts = noise * dice.drift(memory, steps, agents) / math.sqrt(1 + memory)
    jolts[roles == LEADER] *= dice.chance(0.6)
    places = np.empty((steps, agents), complex)
    places[0] = 0.4 * spacing * math.sqrt(agents) * dice.scatter(agents)
    start = dice.headings(agents) * dice.between(0, 1) + dice.between(0, 1) * dice.headings()
    gains = dice.factors(dice.maybe(0.4, 0.1, 0.5), agents)
    _pull(_Springs._make(map(float, rule)), places, start, roles, goals, speeds, jolts, gains)
    return Swarm(places, roles, rule.reach)


@kernel(fastmath=True)
def _pull(
    rule: _Springs,
    places: np.ndarray,
    velocities: np.ndarray,
    roles: np.ndarray,
    goals: np.ndarray,
    speeds: np.ndarray,
    jolts: np.ndarray,
    gains: np.ndarray,
) -> None:
    steps, agents = places.shape
    for step in range(steps - 1):
        before = velocities.copy()
        for one in range(agents):
            push, pull, total = 0j, 0j, 0.5
            for other in range(agents):
                offset = places[step, other] - places[step, one]
                distance = length(offset) / rule.spacing + 1e-9
                if other == one or distance * rule.spacing > rule.reach:
                    continue
                bearing = times(offset, 1 / (distance * rule.spacing))
                weight = rule.charisma if roles[step, other] == LEADER else 1.0
                weight /= 1 + rule.fading * distance * (1 + rule.fading * distance / 4)
                push -= times(bearing, rule.repel * max(1 - distance, 0.0))
                pull += times(bearing, weight * rule.attract * min(max(distance - 1, 0.0), 4.0))
                pull += times(before[other] - before[one], weight * rule.match)
                total += weight
            force = push + times(pull, gains[one] / total) - rule.drag * before[one]
            force += rule.propulsion * (unit(before[one]) - before[one])
            if roles[step, one] == LEADER:
                wish = times(unit(goals[step] - places[step, one]), speeds[step])
                force = rule.social * force + rule.resolve * (wish - before[one])
            velocity = before[one] + force + jolts[step, one]
            moves = roles[step, one] != STALLED
            velocities[one] = times(velocity, moves * min(3 / (length(velocity) + 1e-9), 1.0))
            places[step + 1, one] = places[step, one] + velocities[one]


class _Herd(NamedTuple):
    spacing: float
    fright: float  # how near a herder must be for an animal to flee
    graded: float
    flee: float
    huddle: float
    align: float
    inertia: float
    grazing: float  # the speed of an animal at ease
    contagion: float  # how far the others' running makes an animal run
    agility: float
    herder_speed: float
    herder_agility: float
    stand_off: float
    collects: float  # the herder fetches an animal that is this far from the middle


def herding(dice: Dice, order: Order) -> Swarm:
    """Animals that huddle and flee from a herder, who drives them from behind, after Strömbom."""
    agents, steps, spacing = order.agents, order.steps, dice.scale(1.5, 15)
    size = spacing * math.sqrt(agents) * 0.6
    stand_off = size * dice.scale(0.4, 2.5)
    rule = _Herd(
        spacing,
        (stand_off + size) * dice.scale(0.9, 5),
        graded=dice.chance(0.5),
        flee=dice.scale(0.4, 2),
        huddle=dice.scale(0.15, 1.2),
        align=dice.maybe(0.6, 0.2, 1.5),
        inertia=dice.scale(0.3, 4),
        grazing=dice.maybe(0.8, 0.03, 0.4) if order.led else dice.scale(0.2, 1),
        contagion=dice.maybe(0.6, 0.5, 0.97),
        agility=1 if dice.chance(0.3) else dice.scale(0.06, 1),
        herder_speed=dice.scale(1.05, 3),
        herder_agility=1 if dice.chance(0.3) else dice.scale(0.06, 1),
        stand_off=stand_off,
        collects=size * dice.scale(1.5, 6),
    )
    herders = dice.count(2, 3) if agents > 12 and dice.chance(0.12) else 1
    roles = draw_roles(dice, order._replace(handover=False), herders)
    bearings = draw_bearings(dice, steps, dice.scale(60, 600))
    sway = dice.maybe(0.75, 0.15, 0.9) * dice.drift(dice.scale(8, 60), steps, herders).real
    sway += 0.8 * (np.arange(herders) - (herders - 1) / 2)
    posts = -bearings[:, None] * np.exp(1j * sway)
    efforts = draw_speeds(dice, steps, dice.scale(15, 100), 0.4)
    memory = dice.maybe(0.6, 1, 15)
    jolts = dice.scale(0.05, 0.5) * dice.drift(memory, steps, agents)
    speeds = dice.factors(dice.maybe(0.5, 0.03, 0.2), agents) * np.exp(
        dice.maybe(0.6, 0.05, 0.35) * dice.drift(dice.scale(3, 40), steps, agents).real
    )
    places = np.empty((steps, agents), complex)
    places[0] = size * dice.scale(0.5, 2) * dice.scatter(agents)
    if order.led:
        places[0, :herders] = posts[0] * (2 * size + stand_off) * dice.between(0.8, 2)
    _drive(_Herd._make(map(float, rule)), places, roles, posts, efforts, jolts, speeds)
    return Swarm(places, roles, rule.fright)


@kernel(fastmath=True)
def _drive(
    rule: _Herd,
    places: np.ndarray,
    roles: np.ndarray,
    posts: np.ndarray,
    efforts: np.ndarray,
    jolts: np.ndarray,
    speeds: np.ndarray,
) -> None:
    steps, agents = places.shape
    herders = int((roles[0] == LEADER).sum())
    velocities = np.zeros(agents, np.complex128)
    for step in range(steps - 1):
        now, before = places[step], velocities.copy()
        middle = now[herders:].mean()
        radii = np.abs(now[herders:] - middle)
        for one in range(agents):
            if one < herders:
                post = middle + posts[step, one] * (1.3 * radii.mean() + rule.stand_off * 0.7)
                if one == 0 and radii.max() > rule.collects:
                    far = now[herders + radii.argmax()]
                    post = far + unit(far - middle) * 2 * rule.spacing
                speed = min(length(post - now[one]) * 0.4 * rule.herder_agility + 0.6, 9.0)
                speed = min(speed, rule.herder_speed) * efforts[step]
                if np.abs(now[herders:] - now[one]).min() < rule.stand_off * 0.4:
                    speed *= 0.3
                wish = unit(unit(post - now[one]) + 0.5 * jolts[step, one]) * speed
                velocities[one] += rule.herder_agility * (wish - before[one])
            else:
                away, course, centre, total, fear, flight = 0j, 0j, 0j, 1e-9, 0.0, 0j
                for other in range(agents):
                    offset = now[one] - now[other]
                    distance = length(offset) + 1e-9
                    if other < herders and distance < rule.fright:
                        felt = min(2 - 2 * distance / rule.fright, 1.0) if rule.graded else 1.0
                        fear, flight = max(fear, felt), flight + times(offset, felt / distance)
                    elif other >= herders and other != one:
                        away += times(offset, (distance < rule.spacing) / distance)
                        weight = 1 / (1 + (distance / (3 * rule.spacing)) ** 2)
                        course, total = course + times(before[other], weight), total + weight
                        centre -= times(offset, math.sqrt(weight))
                alarm = min(max(fear, rule.contagion * length(course) / total, rule.grazing), 1.0)
                wish = rule.inertia * unit(before[one]) + 1.5 * unit(away) + jolts[step, one]
                wish += rule.flee * flight + alarm * rule.huddle * unit(centre)
                wish += alarm * rule.align * unit(course)
                wish = unit(wish) * alarm * speeds[step, one]
                velocities[one] += rule.agility * (wish - before[one])
            velocities[one] *= roles[step, one] != STALLED
            places[step + 1, one] = now[one] + velocities[one]
