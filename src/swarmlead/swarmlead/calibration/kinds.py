"""Draw a swarm of some kind, and record it as a tracker would."""

import copy
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from swarmlead.calibration import chase, following, forces, papers, platoon, steering, tracking
from swarmlead.calibration.cast import (
    FOLLOWER,
    LEADER,
    STALLED,
    STRAY,
    Dice,
    Order,
    Swarm,
    draw_bearings,
    draw_speeds,
)
from swarmlead.recordings.recording import Recording

ABSENT = -1
FOLLOWED_SHARE = 0.4  # of its time in the lead, a leader has a follower within reach
_MOST_CELLS = 5e6  # frames x tracks, once they are broken


class Kind(NamedTuple):
    simulate: Callable[[Dice, Order], Swarm]
    agents: tuple[int, int]
    frames: tuple[int, int] = (50, 2000)
    weight: int = 2  # its share of the training runs


KINDS = {
    "zonal": Kind(steering.zonal, (3, 80), weight=3),
    "informed": Kind(steering.informed, (5, 80), (120, 2000)),
    "alignment": Kind(steering.alignment, (5, 100), (100, 1500)),
    "nearest": Kind(steering.nearest, (3, 80), weight=3),
    "bursting": Kind(steering.bursting, (2, 25), (100, 3000), 1),
    "springs": Kind(forces.springs, (3, 70)),
    "herding": Kind(forces.herding, (5, 60), (40, 1200), 3),
    "chase": Kind(chase.chase, (4, 50), (40, 1000)),
    "chain": Kind(following.chain, (2, 9), (50, 4000), 3),
    "platoon": Kind(platoon.platoon, (2, 16), (150, 4000), 1),
    "hierarchy": Kind(following.hierarchy, (2, 30)),
    "pursuit": Kind(following.pursuit, (3, 50), (50, 1200)),
    "flock": Kind(papers.flock, (20, 140), (250, 1500), 1),
    "rally": Kind(papers.rally, (6, 110), (200, 3000)),
}


class Trial(NamedTuple):
    places: np.ndarray  # (frame, track)
    roles: np.ndarray  # (frame, track)

    def recording(self) -> Recording:
        return tracking.recording_of(self.places)

    def shares(self, role: int = LEADER, frames: slice = slice(None)) -> np.ndarray:
        """For each track, the share of its life that it spends in that role."""
        roles = self.roles[frames]
        return np.asarray((roles == role).sum(0) / np.maximum((roles != ABSENT).sum(0), 1))


def draw_swarm(dice: Dice, kind: str, order: Order, warm_up: int = 0) -> Swarm:
    """Simulate until a run comes in which the leaders move and are followed."""
    while True:
        whole = KINDS[kind].simulate(dice, order._replace(steps=order.steps + warm_up))
        swarm = Swarm(whole.places[warm_up:], whole.roles[warm_up:], whole.reach)
        if _is_led(swarm) if order.led else np.ptp(swarm.places.real, axis=0).max() > 1:
            return swarm


def _is_led(swarm: Swarm) -> bool:
    every = max(len(swarm.places) // 60, 1)
    places, roles = swarm.places[::every], swarm.roles[::every]
    contact = []
    for leader in np.flatnonzero((roles == LEADER).any(axis=0)):
        leads = roles[:, leader] == LEADER
        near = np.abs(places[leads] - places[leads, leader, None]) < swarm.reach
        contact.append((near & (roles[leads] == FOLLOWER)).any(axis=1).mean())
    moves = np.abs(np.diff(swarm.places, axis=0))[swarm.roles[1:] == LEADER]
    return bool(contact) and min(contact) >= FOLLOWED_SHARE and (moves > 0.02).mean() > 0.3


def with_bystander(dice: Dice, swarm: Swarm, role: int) -> Swarm:
    """Add a stalled agent or a stray, to which nobody reacts."""
    steps, agents = swarm.places.shape
    twin = swarm.places[:, dice.random.integers(agents)]
    spacing = np.median(np.abs(swarm.places[0] - twin[0])) + 1
    start = twin[0] + spacing * dice.scale(0.2, 1) * dice.scatter()
    if role == STALLED:
        path = np.full(
            steps, twin[dice.random.integers(steps) * dice.chance(0.5)] + start - twin[0]
        )
    else:
        speed = np.minimum(np.abs(np.diff(swarm.places, axis=0)), 3).mean()
        pace = dice.scale(10, 300)
        moves = draw_bearings(dice, steps, pace) * draw_speeds(dice, steps, pace, 0.7)
        moves *= np.exp(1j * dice.maybe(0.5, 0.02, 0.3) * dice.scatter(steps).real)
        path = np.cumsum(moves) * speed * (1 if dice.chance(0.5) else dice.scale(0.4, 1.5)) + start
        if dice.chance(0.6):  # it bounces around in the space that the swarm uses
            path = _folded(path.real, swarm.places.real) + 1j * _folded(
                path.imag, swarm.places.imag
            )
    return _joined(swarm, path, role)


def with_ignored_leader(dice: Dice, kind: str, order: Order, warm_up: int = 0) -> Swarm:
    """A leaderless swarm, and a stray that moves as the leader of its twin does."""
    twin = draw_swarm(copy.deepcopy(dice), kind, order._replace(led=True, handover=False), warm_up)
    swarm = draw_swarm(dice, kind, order._replace(led=False), warm_up)
    path = twin.places[:, (twin.roles == LEADER).sum(axis=0).argmax()]
    if kind != "flock":  # there the box is shared; elsewhere the twin may have gone the same way
        path = swarm.places[0].mean() + (path - twin.places[0].mean()) * dice.headings()
    return _joined(swarm, path, STRAY)


def _joined(swarm: Swarm, path: np.ndarray, role: int) -> Swarm:
    roles = np.column_stack([swarm.roles, np.full(len(path), role, np.int8)])
    return Swarm(np.column_stack([swarm.places, path]), roles, swarm.reach)


def _folded(values: np.ndarray, within: np.ndarray) -> np.ndarray:
    low, width = within.min(), np.ptp(within) + 1
    return np.asarray(low + width - np.abs((values - low) % (2 * width) - width))


def _with_breakdown(dice: Dice, swarm: Swarm) -> Swarm:
    """Freeze a follower's track part of the way, as when its tag falls off."""
    places, roles = swarm.places.copy(), swarm.roles.copy()
    one, step = dice.random.integers(places.shape[1]), int(len(places) * dice.between(0, 0.7))
    if (roles[:, one] == FOLLOWER).all():
        places[step:, one], roles[step:, one] = places[step, one], STALLED
    return Swarm(places, roles, swarm.reach)


def draw_trial(dice: Dice, kind: str) -> Trial:
    """A run of any size, rate and quality; three in ten have no leader."""
    agents, frames = dice.count(*KINDS[kind].agents), dice.count(*KINDS[kind].frames)
    rate = 1.0
    if dice.chance(0.4):
        rate = dice.count(2, 6) if dice.chance(0.5) else 1 / dice.count(2, 8 if agents < 12 else 4)
    if KINDS[kind].agents[1] >= 80 and dice.chance(0.025):
        agents, frames, rate = dice.count(120, 350), min(frames, 400), 1.0
    elif kind == "rally" and dice.chance(0.1):
        frames, rate = dice.count(3000, 20_000), 1.0
    steps = max(int(frames / rate), 30)
    if rate < 1:
        steps = min(steps, 1500 if agents > 40 else 6000)
    handover = steps > 200 and dice.chance(0.15)
    order = Order(agents, steps, dice.chance(0.7), handover, dice.chance(0.12))
    warm_up = int(dice.maybe(0.5, 10, 300)) * (not handover)
    ignored = not order.led and dice.chance(0.3)
    swarm = (with_ignored_leader if ignored else draw_swarm)(dice, kind, order, warm_up)
    if agents > 3 and dice.chance(0.05):
        swarm = _with_breakdown(dice, swarm)
    for role, probability in ((STALLED, 0.06), (STRAY, 0.18), (STRAY, 0.03)):
        if agents > 2 and dice.chance(probability):
            swarm = with_bystander(dice, swarm, role)
    places = tracking.resampled(swarm.places, rate)
    roles = swarm.roles[np.minimum(np.arange(len(places)) / rate, steps - 1).astype(int)]
    if dice.chance(0.65):
        places = tracking.blurred(dice, places)
    if dice.chance(0.2):
        places = tracking.with_gaps(dice, places, dice.scale(0.01, 0.3), dice.scale(1, frames / 3))
    return damaged(
        dice,
        Trial(places, roles),
        outliers=dice.maybe(0.08, 0.001, 0.1),
        swaps=dice.maybe(0.07, 0.2, 12),
        breaks=min(
            dice.maybe(0.1, 0.5, 60), len(places) / 15, _MOST_CELLS / places.size, 2000 / agents
        ),
    )


def damaged(
    dice: Dice, trial: Trial, outliers: float = 0, swaps: float = 0, breaks: float = 0
) -> Trial:
    """Add a share of outliers, and so many identity swaps and breaks for each track."""
    places, roles = trial
    if swaps:
        animals = tracking.swaps(dice, places, swaps)
        places, roles = (np.take_along_axis(part, animals, axis=1) for part in trial)
    if outliers:
        places = tracking.with_outliers(dice, places, outliers)
    if breaks:
        tracks = tracking.breaks(dice, places.shape, breaks)
        places, roles = (
            tracking.split(places, tracks, np.nan),
            tracking.split(roles, tracks, ABSENT),
        )
    return Trial(places, roles)
