"""From a recording to each agent's probability of leading: the one path for files and live use."""

import functools
import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from threadpoolctl import ThreadpoolController

from swarmlead.errors import InputError
from swarmlead.observe.hints import Hint
from swarmlead.observe.naming.cues import Cues, cues_of
from swarmlead.observe.naming.evidence import Evidence, gather
from swarmlead.observe.naming.model import Model
from swarmlead.observe.naming.tracks import Tracks, clean_tracks
from swarmlead.recordings.recording import Recording, counted
from swarmlead.workers import Progress

NAMED = 0.5  # the probability from which an agent is named
FEWEST_FRAMES = 25
MOST_TRACKS = 20_000
_SUREST = 9.0  # log odds; no simulation is so like life as to justify more
_NOISE = 1.6  # a fixed point with white noise has a jitter of the square root of 3
_libraries = functools.cache(ThreadpoolController)


class CannotTell(Exception):
    """The recording holds too little to judge. The message says what is lacking."""


@dataclass(frozen=True, eq=False)
class Verdict:
    """Each agent's own probability of being a leader; they need not sum to 1.

    Where nothing can be told, `reason` says why and there are no ids.
    """

    ids: tuple[str, ...]
    probability: np.ndarray
    reason: str | None = None

    @functools.cached_property
    def ranking(self) -> list[tuple[str, float]]:
        """Every agent with its probability, likeliest first."""
        order = np.argsort(-self.probability, kind="stable")
        return [(self.ids[index], float(self.probability[index])) for index in order]

    @property
    def leaders(self) -> tuple[str, ...]:
        """Those more likely to lead than not, likeliest first."""
        return tuple(name for name, probability in self.ranking if probability >= NAMED)

    def of(self, ids: Iterable[object]) -> np.ndarray:
        """The probabilities of these agents; 0 for any that has not been judged."""
        known = dict(self.ranking)
        return np.array([known.get(str(name), 0.0) for name in ids])


class Study(NamedTuple):
    """What was measured in a recording, before any model weighs it."""

    tracks: Tracks
    evidence: Evidence
    whole: Cues
    periods: list[Cues | None]  # the whole again, and its thirds


def study(
    recording: Recording, instants: int | None = None, progress: Progress | None = None
) -> Study:
    """Measure every agent's cues, or raise `CannotTell`."""
    samples = np.sort(np.bincount(recording.who, minlength=len(recording.ids)))
    if len(recording.times) < FEWEST_FRAMES:
        frames = counted(len(recording.times), "frame")
        raise CannotTell(f"too short: {frames}, and at least {FEWEST_FRAMES} are needed")
    if len(samples) < 2:
        raise CannotTell(f"{counted(len(samples), 'individual')}, and at least 2 are needed")
    if samples[-2] < FEWEST_FRAMES:
        raise CannotTell(f"too sparse: no two individuals have {FEWEST_FRAMES} positions each")
    if len(samples) > MOST_TRACKS:
        raise InputError(
            f"{len(samples):,} tracks are over the limit of {MOST_TRACKS:,}: take a shorter period"
        )
    tracks = clean_tracks(recording)
    if not tracks.step:
        raise CannotTell("nobody moves")
    with _libraries().limit(limits=1):  # on matrices this small, more threads only spin
        evidence = gather(tracks, instants, progress)
    periods = [cues_of(evidence, blocks) for blocks in evidence.periods()]
    if periods[0] is None:
        raise CannotTell("too sparse: no two individuals are tracked together for long enough")
    if evidence.jitter.min() > _NOISE:
        raise CannotTell("the positions change like noise: nobody moves, or frames are too rare")
    return Study(tracks, evidence, periods[0], periods)


def log_odds(measured: Study, model: Model) -> np.ndarray:
    """For every track. One too brief to judge is taken to be like the usual one, at best."""
    with _libraries().limit(limits=1):
        judged = tempered(model.overall_odds(measured.periods))
    odds = np.full(len(measured.tracks.first), min(float(np.median(judged)), -4.0))
    odds[measured.whole.agents] = judged
    return odds


def tempered(odds: np.ndarray) -> np.ndarray:
    """Bend extreme log odds toward `_SUREST`, keeping their order."""
    return np.asarray(odds / (1 + (odds / _SUREST) ** 4) ** 0.25)


def probabilities(
    odds: np.ndarray, rows: Mapping[str, int], hints: Collection[Hint] = ()
) -> np.ndarray:
    """Fold hints into log odds by Bayes' rule. `rows` gives each id's place in `odds`."""
    chance = min(max(np.nansum(1 / (1 + np.exp(-odds))), 1) / len(odds), 0.5)
    odds = odds.copy()
    for hint in dict.fromkeys(hints):
        if hint.id in rows:
            odds[rows[hint.id]] += math.log(hint.odds(chance))
    return np.asarray(1 / (1 + np.exp(-np.clip(odds, -30, 30))))
