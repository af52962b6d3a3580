"""The same estimator on a running swarm: it judges the latest frames again and again."""

import math
import statistics
import time as clock
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from swarmlead.errors import InputError
from swarmlead.observe.hints import Hint
from swarmlead.observe.naming.model import shipped_model
from swarmlead.observe.naming.verdict import (
    FEWEST_FRAMES,
    CannotTell,
    Verdict,
    log_odds,
    probabilities,
    study,
)
from swarmlead.recordings.recording import Recording

_EVERY = 50  # frames between estimates made in the caller's thread
_FEWEST_NEW = 10  # and between those made in the background
_REST = 2.0  # after an estimate, the thread rests for this many times the CPU time that it took
_ROWS, _FEWEST_INSTANTS = 100_000, 200
_FARTHEST = 1e15
_LOOK_BACK, _STANDING = 10, 0.15  # a swarm stands if it covers this share of its usual way


class _Frame(NamedTuple):
    time: float
    ids: np.ndarray  # frames with the same ids share one array
    xy: np.ndarray


class _Estimate(NamedTuple):
    rows: dict[str, int]
    odds: np.ndarray
    reason: str | None = None
    until: float | None = None
    next_at: float = 0.0  # on the steady clock


_NOTHING_YET = _Estimate({}, np.empty(0), f"too short: at least {FEWEST_FRAMES} frames are needed")


class LiveNamer:
    """Names the leaders from the last `window` frames. Agents may come and go.

    Frames in which the whole swarm stands are left out, so a halt does not erase the verdict.
    With `background`, estimates run on a thread of their own and use at most a third of a core,
    so `update` never waits. Without, `update` makes one every 50 frames, which is repeatable.
    """

    def __init__(self, window: int = 1000, background: bool = False) -> None:
        if window < FEWEST_FRAMES:
            raise InputError(f"window is {window}, but must be at least {FEWEST_FRAMES} frames")
        self._frames: deque[_Frame] = deque(maxlen=window)
        self._thread = ThreadPoolExecutor(1, "namer") if background else None
        self._hints: dict[str, Hint] = {}
        self._verdict: Verdict | None = None
        self.reset()

    def reset(self) -> None:
        """Forget the motion seen so far. Hints stay."""
        self._frames.clear()
        self._new = 0
        self._time: float | None = None
        self._ways: deque[float] = deque(maxlen=200)
        self._pending: Future[_Estimate] | None = None
        self._adopt(_NOTHING_YET)

    def close(self) -> None:
        if self._thread:
            self._thread.shutdown(wait=False, cancel_futures=True)
            self._thread = self._pending = None

    @property
    def hints(self) -> tuple[Hint, ...]:
        return tuple(self._hints.values())

    def set_hint(self, hint: Hint) -> None:
        """Weigh a hint from now on, in place of any earlier one on that agent."""
        self._hints[hint.id], self._verdict = hint, None

    def withdraw_hint(self, agent: object) -> None:
        self._hints.pop(str(agent), None)
        self._verdict = None

    @property
    def verdict(self) -> Verdict:
        """The newest finished estimate, with the hints as they stand."""
        if self._pending and self._pending.done():
            finished, self._pending = self._pending, None
            self._adopt(finished.result())
        if self._verdict is None:
            rows, odds, reason, *_ = self._estimate
            chances = probabilities(odds, rows, self.hints) if rows else odds
            self._verdict = Verdict(tuple(rows), chances, reason)
        return self._verdict

    @property
    def judged_until(self) -> float | None:
        """The time up to which `verdict` has weighed the motion; None before the first estimate."""
        idle = self._estimate.until is not None and not (self._new or self._pending)
        return self._time if idle else self._estimate.until

    def update(self, ids: ArrayLike, positions: ArrayLike, time: float | None = None) -> Verdict:
        """Take in a frame: one id and one x, y for each agent, NaN if absent.

        `time` may be in any unit, and counts frames if left out. A step back starts anew.
        """
        names, xy = np.array(ids), np.array(positions, float)
        if names.ndim != 1 or (xy.shape != (len(names), 2) and (xy.size or names.size)):
            raise InputError(f"{names.size} ids need positions of shape ({names.size}, 2)")
        last = self._frames[-1] if self._frames else None
        if time is None:
            time = 0 if self._time is None else self._time + 1
        if not math.isfinite(time):
            raise InputError(f"a frame's time is {time}")
        if last and np.array_equal(names, last.ids):
            names = last.ids
        elif len(np.unique(names)) < len(names):
            raise InputError("an id appears twice in one frame")
        if self._time is not None and time < self._time:
            self.reset()
        moved = time != self._time and len(names) > 0 and not self._stands(names, xy)
        self._time = float(time)
        if moved:
            self._frames.append(_Frame(self._time, names, xy))
            self._new += 1
        if not self._thread:
            return self.refresh() if self._new >= _EVERY else self.verdict
        verdict, rested = self.verdict, clock.monotonic() >= self._estimate.next_at
        if rested and not self._pending and self._new >= (_FEWEST_NEW if moved else 1):
            self._pending, self._new = self._thread.submit(_estimate, list(self._frames)), 0
        return verdict

    def refresh(self) -> Verdict:
        """Estimate now, from every frame so far in the window, and wait for it."""
        self._pending, self._new = None, 0
        self._adopt(_estimate(list(self._frames)) if self._frames else _NOTHING_YET)
        return self.verdict

    def _stands(self, ids: np.ndarray, xy: np.ndarray) -> bool:
        if len(self._frames) < _LOOK_BACK or self._frames[-_LOOK_BACK].ids is not ids:
            return False
        with np.errstate(invalid="ignore"):
            way = float(np.fmax.reduce(np.hypot(*(xy - self._frames[-_LOOK_BACK].xy).T)))
        if way <= _STANDING * (statistics.median(self._ways) if self._ways else 0):
            return True
        if math.isfinite(way):
            self._ways.append(way)
        return False

    def _adopt(self, estimate: _Estimate) -> None:
        self._estimate = estimate
        self._verdict = None


def _estimate(frames: list[_Frame]) -> _Estimate:
    started = clock.thread_time()
    recording = _recording_of(frames)
    instants = max(_ROWS * len(frames) // max(len(recording.who), 1), _FEWEST_INSTANTS)
    try:
        odds = log_odds(study(recording, instants), shipped_model())
        estimate = _Estimate({name: row for row, name in enumerate(recording.ids)}, odds)
    except (CannotTell, InputError) as lack:
        estimate = _Estimate({}, np.empty(0), str(lack))
    cost = min(clock.thread_time() - started, 1 + 1e-5 * len(recording.who))  # not compiling
    return estimate._replace(until=frames[-1].time, next_at=clock.monotonic() + _REST * cost)


def _recording_of(frames: list[_Frame]) -> Recording:
    rosters = {id(frame.ids): frame.ids for frame in frames}
    names, numbers = np.unique(np.concatenate(list(rosters.values())), return_inverse=True)
    ends = np.cumsum([len(ids) for ids in rosters.values()])
    who_of = dict(zip(rosters, np.split(numbers.astype(np.int32), ends), strict=False))
    orders = {key: np.argsort(who) for key, who in who_of.items()}
    who = np.concatenate([who_of[id(frame.ids)][orders[id(frame.ids)]] for frame in frames])
    xy = np.concatenate([frame.xy.take(orders[id(frame.ids)], axis=0) for frame in frames])
    present = (abs(xy[:, 0]) < _FARTHEST) & (abs(xy[:, 1]) < _FARTHEST)
    bounds = np.cumsum([0, *(len(frame.ids) for frame in frames)])
    starts = np.concatenate([[0], np.cumsum(present)])[bounds]
    times = np.array([frame.time for frame in frames])
    return Recording(tuple(map(str, names)), times, starts, who[present], xy[present]).between()
