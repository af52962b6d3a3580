"""The namer beside three simple methods, and how their answers are scored."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from swarmlead.observe.naming.identify import identify
from swarmlead.observe.naming.verdict import Verdict
from swarmlead.observe.tracking import track
from swarmlead.recordings.recording import Recording

METHODS = ("`identify`", "paper's", "lagged correlation", "frontness")
_SPAN, _LONGEST_LAG = 5, 40  # frames


class Case(NamedTuple):
    recording: Recording
    leaders: Collection[str]
    eps: float | None = None  # for the paper's method, where the paper gives one


class Answer(NamedTuple):
    first: float  # whether first place went to a leader; a tie gets its share
    named: set[str]
    confidence: float = np.nan  # the probability given to first place


def _places_and_velocities(recording: Recording) -> tuple[np.ndarray, np.ndarray]:
    places = recording.dense().view(complex)[..., 0]
    return places[_SPAN:], places[_SPAN:] - places[:-_SPAN]


def lagged_correlation(recording: Recording) -> np.ndarray:
    """How long the others take to repeat each agent's heading, weighted by how well they do."""
    velocities = np.nan_to_num(_places_and_velocities(recording)[1])
    headings = velocities / np.maximum(np.abs(velocities), 1e-12)
    headings, frames = np.stack([headings.real, headings.imag], axis=1), len(headings)
    lags = np.arange(min(_LONGEST_LAG, frames // 4) + 1)
    later = np.array(
        [
            np.tensordot(headings[: frames - lag], headings[lag:], ([0, 1], [0, 1]))
            / (frames - lag)
            for lag in lags
        ]
    )
    curves = np.concatenate([later[:0:-1].transpose(0, 2, 1), later])
    return ((curves.argmax(axis=0) - lags[-1]) * curves.max(axis=0).clip(0) ** 2).sum(axis=1)


def frontness(recording: Recording) -> np.ndarray:
    """How far each agent is ahead of the centre, along the group's velocity."""
    places, velocities = map(np.ma.masked_invalid, _places_and_velocities(recording))
    offsets = places - places.mean(axis=1, keepdims=True)
    return (offsets * velocities.mean(axis=1, keepdims=True).conj()).real.mean(0).filled(-np.inf)


def answer_of(verdict: Verdict, leaders: Collection[str]) -> Answer:
    """ "Cannot tell" counts as a miss."""
    name, confidence = verdict.ranking[0] if verdict.ranking else (None, 0.0)
    return Answer(float(name in leaders), set(verdict.leaders), confidence)


def simple_answers(case: Case) -> list[Answer]:
    """The paper's method names its likeliest cluster. The others are told how many to name."""
    recording, leaders, eps = case

    def first(ids: np.ndarray, scores: np.ndarray) -> float:
        return float(np.isin(ids[np.isclose(scores, scores.max(), 1e-9, 0)], list(leaders)).mean())

    tracking, ids = track(recording, eps), np.array(recording.ids)
    found = [Answer(first(tracking.last.ids, tracking.last.probability), set(tracking.members))]
    for scores in (lagged_correlation(recording), frontness(recording)):
        found.append(Answer(first(ids, scores), set(ids[np.argsort(-scores)[: len(leaders) or 1]])))
    return found


class Scores(NamedTuple):
    first: float
    precision: float
    recall: float
    confidence: float

    @classmethod
    def of(cls, answers: Sequence[Answer], truths: Sequence[Collection[str]]) -> "Scores":
        hits = sum(len(a.named & set(truth)) for a, truth in zip(answers, truths, strict=True))
        return cls(
            np.mean([answer.first for answer in answers]),
            hits / max(sum(len(answer.named) for answer in answers), 1),
            hits / max(sum(map(len, truths)), 1),
            np.mean([answer.confidence for answer in answers]),
        )


def all_answers(case: Case) -> list[Answer]:
    """In the order of `METHODS`."""
    return [answer_of(identify(case.recording), case.leaders), *simple_answers(case)]


def calibration_error(answers: Sequence[Answer]) -> float:
    """The mean gap between first place's probability and how often it is right, in ten bins."""
    right, claimed = np.array([(answer.first, answer.confidence) for answer in answers]).T
    gaps = np.bincount(np.minimum(claimed * 10, 9).astype(int), right - claimed)
    return float(np.abs(gaps).sum() / len(answers))


def percent(share: float) -> str:
    return f"{share:.0%}"
