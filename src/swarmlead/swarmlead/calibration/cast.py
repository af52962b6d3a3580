"""Who plays which part in a simulated swarm, and where its leaders want to go.

Positions and velocities are complex numbers. A follower's usual speed is 1 a step.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.signal import lfilter

FOLLOWER, LEADER, STALLED, STRAY = range(4)
_FAR = 1e9  # a goal this far away is a direction


class Dice:
    """Short names for the draws by which each swarm gets its own constants."""

    def __init__(self, *seed: int) -> None:
        self.random = np.random.default_rng(seed)

    def between(self, low: float, high: float) -> float:
        return float(self.random.uniform(low, high))

    def scale(self, low: float, high: float) -> float:
        """A number whose logarithm is uniform."""
        return math.exp(self.between(math.log(low), math.log(high)))

    def count(self, low: int, high: int) -> int:
        return int(self.scale(low, high + 1))

    def chance(self, probability: float) -> bool:
        return bool(self.random.random() < probability)

    def maybe(self, probability: float, low: float, high: float) -> float:
        """`scale(low, high)` with that probability, and otherwise zero."""
        return self.scale(low, high) if self.chance(probability) else 0.0

    def headings(self, *shape: int) -> np.ndarray:
        return np.exp(2j * np.pi * self.random.random(shape))

    def scatter(self, *shape: int) -> np.ndarray:
        """Points whose coordinates are standard normal."""
        return self.random.standard_normal((*shape, 2)).view(complex)[..., 0]

    def drift(self, memory: float, *shape: int) -> np.ndarray:
        """Like `scatter`, but each row remembers about `memory` rows before it."""
        kept, draws = math.exp(-1 / max(memory, 1e-3)), self.scatter(*shape)
        draws[1:] *= math.sqrt(1 - kept**2)
        return np.asarray(lfilter([1], [1, -kept], draws, axis=0))

    def factors(self, spread: float, agents: int) -> np.ndarray:
        """Individual differences, as factors near 1."""
        return np.exp(spread * self.random.uniform(-1, 1, agents))

    def legs(self, steps: int, length: float) -> np.ndarray:
        """For each step, the number of the leg that it lies in; legs are about `length` long."""
        ends = np.cumsum(length * self.random.uniform(0.4, 1.6, int(steps / length * 2.5) + 2))
        return np.searchsorted(ends - ends[0] * self.random.random(), np.arange(steps))


class Order(NamedTuple):
    """What a kind of swarm is asked to simulate."""

    agents: int
    steps: int
    led: bool
    handover: bool = False
    stall: bool = False  # one follower breaks down, and the others still sense it


class Swarm(NamedTuple):
    places: np.ndarray  # (step, agent)
    roles: np.ndarray  # (step, agent)
    reach: float  # a leader with no follower this near is not followed


def draw_roles(dice: Dice, order: Order, leaders: int = 1) -> np.ndarray:
    """The first agents lead. At a handover the next ones do."""
    roles = np.zeros((order.steps, order.agents), np.int8)
    leaders = max(min(leaders, order.agents // 3), 1)
    terms = min(dice.count(2, 4), order.agents // leaders) if order.handover else 1
    term = np.arange(order.steps) * terms // order.steps
    if order.led:
        roles[np.arange(order.agents) // leaders == term[:, None]] = LEADER
    if order.stall and order.agents > max(leaders * terms + 1, 3):
        roles[int(order.steps * dice.maybe(0.5, 0.05, 0.7)) :, -1] = STALLED
    return roles


def draw_leaders(dice: Dice, agents: int, several: float = 0.25) -> int:
    """How many lead at once."""
    return dice.count(2, max(agents // 3, 2)) if dice.chance(several) else 1


def draw_bearings(dice: Dice, steps: int, pace: float) -> np.ndarray:
    """A heading for each step: straight, wandering, in legs, weaving or circling.

    `pace` is about how many steps the heading holds.
    """
    style, clock = dice.random.random(), np.arange(steps)
    if style < 0.15:
        angle = np.zeros(steps)
    elif style < 0.5:
        memory = 1 + dice.maybe(0.6, 2, max(pace, 3))
        angle = np.cumsum(dice.drift(memory, steps).real) / math.sqrt(pace * memory)
    elif style < 0.8:
        leg = dice.legs(steps, 2 * pace)
        angle = np.cumsum(dice.random.uniform(-1, 1, leg[-1] + 1) * dice.between(1, 3))[leg]
    elif style < 0.93:
        angle = dice.between(0.3, 1.8) * np.sin(clock / pace * 1.5 + dice.between(0, 7))
    else:
        angle = clock / pace * 0.6
    return np.exp(1j * angle) * dice.headings()


def draw_goals(dice: Dice, steps: int, pace: float, room: float) -> np.ndarray:
    """Where a leader heads at each step: within `room` of the origin, if that is set."""
    if not room and dice.chance(0.85):
        return _FAR * draw_bearings(dice, steps, pace)
    size = room or 2 * pace
    if dice.chance(0.25):
        return 0.75 * size * np.exp(1j * np.arange(steps) * dice.between(0.4, 0.9) / size)
    leg = dice.legs(steps, size * dice.between(1, 3))
    return (0.85 * size * dice.headings(leg[-1] + 1) * dice.factors(0.15, leg[-1] + 1))[leg]


def draw_speeds(dice: Dice, steps: int, pace: float, steady: float = 0.5) -> np.ndarray:
    """A factor on the speed at each step: steady, drifting, or with stops."""
    if dice.chance(steady):
        return np.ones(steps)
    speeds = np.exp(dice.scale(0.05, 0.5) * dice.drift(pace * dice.scale(0.1, 2), steps).real)
    if dice.chance(0.45):
        leg = dice.legs(steps, min(pace * dice.scale(0.2, 2), steps / 4))
        speeds *= (dice.random.random(leg[-1] + 1) > dice.between(0.1, 0.5))[leg]
    return speeds
