"""Name the leaders of a recording, and say when they led and why they were named."""

import functools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from swarmlead.errors import InputError
from swarmlead.observe.hints import Hint, check_hints
from swarmlead.observe.naming.explain import explain
from swarmlead.observe.naming.influence import links_of
from swarmlead.observe.naming.measures import Measures, measures_of
from swarmlead.observe.naming.model import Model, load_model, shipped_model
from swarmlead.observe.naming.timeline import Timeline, timeline_of
from swarmlead.observe.naming.verdict import (
    CannotTell,
    Study,
    Verdict,
    log_odds,
    probabilities,
    study,
)
from swarmlead.recordings.recording import Recording
from swarmlead.workers import Progress

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

_MOST_EXPLAINED = 24


class Edge(NamedTuple):
    """`follower` repeats the turns and changes of speed of `source`, `delay` later."""

    source: str
    follower: str
    delay: float
    correlation: float


class Explanation(NamedTuple):
    id: str
    cues: dict[str, float]  # what each family of cues adds to its score
    phrases: list[str]


@dataclass(frozen=True, eq=False, kw_only=True)
class Naming(Verdict):
    """The verdict on a recording. Its further parts are worked out when first asked for."""

    recording: Recording
    hints: tuple[Hint, ...] = ()
    _model: Model = field(repr=False)
    _study: Study | None = field(default=None, repr=False)

    @functools.cached_property
    def timeline(self) -> Timeline:
        if not self._study:
            return Timeline(np.empty(0), np.empty((0, 0)), ())
        return timeline_of(self.recording, self._study, self._model, self.probability, self.hints)

    @functools.cached_property
    def influence(self) -> list[Edge]:
        """Who follows whom, strongest first."""
        if not self._study:
            return []
        tracks = self._study.tracks
        links = links_of(tracks, self._study.evidence.spans, np.array(self._favourites[:5], int))
        return [
            Edge(self.ids[source], self.ids[follower], float(delay * tracks.tick), float(strength))
            for source, follower, delay, strength in zip(*links, strict=True)
        ]

    @functools.cached_property
    def measures(self) -> Measures:
        if not self._study:
            return Measures(*np.empty((len(Measures._fields), 0)))
        return measures_of(self._study.tracks, self.recording.times, self._study.evidence.spans[1])

    @functools.cached_property
    def explanations(self) -> list[Explanation]:
        """For those named or, if there are none, for the likeliest."""
        if not self._study:
            return []
        return [
            Explanation(self.ids[agent], *explain(self._study, self._model, agent))
            for agent in self._favourites
        ]

    @property
    def scales(self) -> tuple[float, ...]:
        """The three spans of time over which motion was smoothed."""
        found = self._study
        return tuple(span * found.tracks.tick for span in found.evidence.spans) if found else ()

    @property
    def _favourites(self) -> list[int]:
        judged = self._study.whole.agents if self._study else np.empty(0, int)
        likeliest = judged[np.argsort(-self.probability[judged], kind="stable")]
        return list(likeliest[: np.clip(len(self.leaders), 1, _MOST_EXPLAINED)].tolist())


def identify(
    recording: "Recording | str | Path | Sequence[str | Path] | ArrayLike",
    *,
    start: float | None = None,
    end: float | None = None,
    hints: Iterable[Hint] = (),
    model: str | Path | Model | None = None,
    progress: Progress | None = None,
) -> Naming:
    """Name the leaders in a `Recording`, its files, or an array of (frames, individuals, 2).

    Only frames with `start <= time < end` are read, and only hints that fall among them.
    """
    if not isinstance(model, Model):
        model = load_model(model) if model else shipped_model()
    whole, hints = _as_recording(recording), tuple(hints)
    check_hints(hints, whole.ids)
    low, high = -np.inf if start is None else start, np.inf if end is None else end
    if not low < high:
        raise InputError(f"the period from {low:g} to {high:g} must end after it starts")
    part = whole if start is None and end is None else whole.between(start, end)
    hints = tuple(hint for hint in hints if hint.time is None or low <= hint.time < high)
    try:
        if len(whole.times) and not len(part.times):
            first, last = whole.times[[0, -1]]
            raise CannotTell(f"no frame lies in that period; times run from {first:g} to {last:g}")
        measured = study(part, progress=progress)
    except CannotTell as lack:
        return Naming((), np.empty(0), str(lack), recording=part, hints=hints, _model=model)
    rows = {name: row for row, name in enumerate(part.ids)}
    chances = probabilities(log_odds(measured, model), rows, hints)
    return Naming(part.ids, chances, recording=part, hints=hints, _model=model, _study=measured)


def _as_recording(source: object) -> Recording:
    if isinstance(source, Recording):
        return source
    if isinstance(source, np.ndarray):
        return Recording.from_array(source)
    from swarmlead.recordings.load import load_recording  # brings pandas, which arrays do not need

    return load_recording(source)  # type: ignore[arg-type]
