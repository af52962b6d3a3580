"""Leadership over time: the model's verdict on a window that slides along the recording."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from swarmlead.observe.hints import Hint
from swarmlead.observe.naming.cues import cues_of
from swarmlead.observe.naming.evidence import PARTS
from swarmlead.observe.naming.model import Model
from swarmlead.observe.naming.verdict import NAMED, Study, probabilities, tempered
from swarmlead.recordings.recording import Recording

_MOST_PERIODS = 36
_CHANGE = 2.5  # in log odds: the evidence that it takes to begin or end a spell in the lead


class Spell(NamedTuple):
    """A stretch of time with the same leaders, of whom there may be none."""

    start: float
    end: float
    leaders: tuple[str, ...]


class Timeline(NamedTuple):
    edges: np.ndarray  # the times between which the periods lie
    probability: np.ndarray  # (period, agent); NaN where an agent was not seen enough
    spells: tuple[Spell, ...]


def timeline_of(
    recording: Recording,
    measured: Study,
    model: Model,
    overall: np.ndarray,
    hints: Sequence[Hint] = (),
) -> Timeline:
    """Each period is judged by the window centred on it. A timed hint counts within its window."""
    evidence, rows = measured.evidence, {name: row for row, name in enumerate(recording.ids)}
    blocks = evidence.totals.shape[1]
    times = np.interp(evidence.edges, measured.tracks.frame_ticks, recording.times)
    cuts = np.linspace(0, blocks, min(blocks, _MOST_PERIODS) + 1).round().astype(int)
    firsts = np.clip((cuts[:-1] + cuts[1:] - PARTS + 1) // 2, 0, blocks - PARTS)
    chances = np.full((len(firsts), len(rows)), np.nan)
    for first in np.unique(firsts):
        if cues := cues_of(evidence, slice(first, first + PARTS)):
            odds = np.full(len(rows), np.nan)
            odds[cues.agents] = tempered(model.passing_odds(cues))
            start, end = times[first], times[first + PARTS]
            timely = [hint for hint in hints if hint.time is None or start <= hint.time <= end]
            chances[firsts == first] = probabilities(odds, rows, timely)

    leading = _leading(chances, overall, blocks / len(firsts) / PARTS)
    spells, begin = [], 0
    for agents, run in itertools.groupby(tuple(np.flatnonzero(row)) for row in leading):
        end = begin + len(list(run))
        names = tuple(recording.ids[agent] for agent in agents)
        spells.append(Spell(float(times[cuts[begin]]), float(times[cuts[end]]), names))
        begin = end
    return Timeline(times[cuts], chances, tuple(spells))


def _leading(chances: np.ndarray, overall: np.ndarray, novelty: float) -> np.ndarray:
    """Viterbi's best path of leading or not for each agent, so that a weak window ends no spell.

    Windows overlap: each brings the share `novelty` of its evidence. One in which nobody stands
    out says little against those who lead overall.
    """
    chances = np.clip(np.nan_to_num(chances, nan=1e-3), 1e-3, 1 - 1e-3)
    vacant = np.clip(1 - (chances.sum(axis=1, keepdims=True) - chances), 0, 1)
    gains = np.log(chances / (1 - chances)) + np.where(overall >= NAMED, 2 * vacant, 0)
    margins = np.zeros(gains.shape)  # how far the best path that leads is ahead of the other
    for period, gain in enumerate(2 * novelty * gains):
        margins[period] = gain + np.clip(margins[period - 1], -_CHANGE, _CHANGE) * (period > 0)
    leading = margins > 0
    for period in range(len(gains) - 2, -1, -1):
        leading[period] = margins[period] > np.where(leading[period + 1], -_CHANGE, _CHANGE)
    return leading
