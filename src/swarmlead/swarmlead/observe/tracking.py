"""The cluster observer over a whole recording."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from swarmlead.errors import InputError
from swarmlead.observe.belief import check_hint_count
from swarmlead.observe.clusters import ClusterObserver, Clusters
from swarmlead.observe.dbscan import check_setting
from swarmlead.observe.hints import Hint, check_hints
from swarmlead.observe.lineage import LONE
from swarmlead.recordings.load import load_recording
from swarmlead.recordings.recording import Recording
from swarmlead.workers import Progress


@dataclass(frozen=True, eq=False, repr=False)
class Tracking:
    """What the observer made of a recording. Each array has a value for each of its samples."""

    recording: Recording
    eps: float
    min_points: int
    cluster: np.ndarray
    agent_probability: np.ndarray
    likeliest: np.ndarray

    @property
    def frames(self) -> np.ndarray:
        """The frames that show anyone."""
        return np.flatnonzero(np.diff(self.recording.starts))

    def at(self, frame: int) -> Clusters:
        """The clusters in one of the recording's frames."""
        recording = self.recording
        rows = slice(recording.starts[:-1][frame], recording.starts[1:][frame])
        ids = np.array([recording.ids[index] for index in recording.who[rows]], object)
        found = self.cluster[rows], self.agent_probability[rows]
        return Clusters(ids, recording.xy[rows], *found, np.flatnonzero(self.likeliest[rows]))

    @property
    def last(self) -> Clusters:
        return self.at(self.frames[-1])

    @property
    def members(self) -> list[str]:
        """The answer: the ids in the last frame's likeliest cluster."""
        last = self.last
        return list(last.ids[last.likeliest])

    @property
    def probability(self) -> float:
        return self.last.likeliest_probability

    def history(self, cluster: int) -> np.ndarray:
        """A cluster's probability in each frame: 0 while it does not exist, NaN if nobody does."""
        rows, frames = np.flatnonzero(self.cluster == cluster), len(self.recording.times)
        frame = np.searchsorted(self.recording.starts, rows, "right") - 1
        totals = np.minimum(np.bincount(frame, self.agent_probability[rows], frames), 1.0)
        return np.where(np.diff(self.recording.starts) > 0, totals, np.nan)

    def main_clusters(self, most: int) -> list[int]:
        """The clusters that held most probability over time, and the answer, by rising number."""
        grouped, answer = self.cluster != LONE, self.last.likeliest_cluster
        held = np.bincount(self.cluster[grouped], self.agent_probability[grouped]).astype(float)
        if answer != LONE:
            held[answer] = np.inf
        return sorted(int(n) for n in np.argsort(-held, kind="stable")[:most] if held[n] > 0)

    def summary(self) -> dict[str, Any]:
        last = self.last
        sizes = np.unique(last.cluster[last.cluster != LONE], return_counts=True)[1]
        rivals = [*last.totals().values(), *last.probability[last.cluster == LONE]]
        return {
            "members": self.members,
            "probability": self.probability,
            "cluster": None if last.likeliest_cluster == LONE else last.likeliest_cluster,
            "is_largest": bool(len(last.likeliest) >= sizes.max(initial=1)),
            "tied": int(np.isclose(rivals, self.probability, rtol=1e-8, atol=0).sum()) - 1,
            "time": float(self.recording.times[self.frames[-1]]),
            "present": len(last.ids),
            "clusters": len(sizes),
            "eps": self.eps,
            "min_points": self.min_points,
            "probabilities": dict(zip(last.ids, last.probability.tolist(), strict=True)),
        }


def track(
    source: Any,
    eps: float | None = None,
    min_points: int = 3,
    *,
    hints: Iterable[Hint] = (),
    progress: Progress | None = None,
) -> Tracking:
    """Follow the clusters of a recording, file or array, and the leader's probability among them.

    Without `eps`, the radius comes from the data's spacing. A hint counts from its agent's first
    sample at or after its time. One without a time counts at the agent's last sample.
    """
    check_setting(1.0 if eps is None else eps, min_points)
    recording = load_recording(source)
    if not len(recording.who):
        raise InputError("the recording has no positions")
    if eps is None:
        from swarmlead.observe.spacing import pick_eps, sample_frames

        eps = pick_eps(sample_frames(recording), min_points)
    observer, due = ClusterObserver(eps, min_points), _hints_by_frame(recording, hints)
    if (farthest := abs(recording.xy).max()) >= observer.reach:
        raise InputError(f"eps is {eps:g}, too small to resolve at a coordinate of {farthest:g}")
    samples, starts = len(recording.who), recording.starts.tolist()
    cluster, probability = np.empty(samples, np.int32), np.empty(samples)
    likeliest = np.zeros(samples, bool)
    for frame, (who, xy) in enumerate(recording.frames()):
        for hint in due.get(frame, ()):
            observer.add_hint(hint)
        found, rows = observer.update(who, xy), slice(starts[frame], starts[frame + 1])
        cluster[rows], probability[rows] = found.cluster, found.probability
        likeliest[rows][found.likeliest] = True
        if progress:
            progress(frame + 1, len(recording.times))
    return Tracking(recording, observer.eps, observer.min_points, cluster, probability, likeliest)


def _hints_by_frame(recording: Recording, hints: Iterable[Hint]) -> dict[int, list[Hint]]:
    """The hints, renamed to their agents' places in the recording."""
    distinct = list(dict.fromkeys(hints))
    check_hint_count(len(distinct))
    check_hints(distinct, recording.ids)
    due, (begin, end) = defaultdict(list), recording.times[[0, -1]]
    for hint in distinct:
        if hint.time is not None and not begin <= hint.time <= end:
            raise InputError(
                f"the hint on '{hint.id}' is at time {hint.time:.10g}, "
                f"but the recording runs from {begin:.10g} to {end:.10g}"
            )
        agent = recording.ids.index(hint.id)
        seen = (
            np.searchsorted(recording.starts, np.flatnonzero(recording.who == agent), "right") - 1
        )
        if not len(seen):
            raise InputError(f"a hint names '{hint.id}', which has no position in any frame")
        later = seen[recording.times[seen] >= (np.inf if hint.time is None else hint.time)]
        due[int(later[0] if len(later) else seen[-1])].append(replace(hint, id=str(agent)))
    return due
