"""Put individuals whose clocks differ on one clock."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from swarmlead.errors import InputError
from swarmlead.recordings.limits import check_size
from swarmlead.recordings.recording import Recording, counted

GAP_IN_STEPS = 2.5  # bridges one lost sample, but not two
_FEWEST_STEPS = 4  # from which an individual's own rate is known
_ON_TICK = 1e-3  # of a step


class _Tracks(NamedTuple):
    """The samples by individual, then time. `linked[i]`: sample i + 1 is of the same one."""

    rows: np.ndarray
    who: np.ndarray
    frame: np.ndarray
    linked: np.ndarray


def _tracks(recording: Recording) -> _Tracks:
    key = recording.who.astype(np.int64) << 32
    key += np.arange(len(key))
    key.sort()
    rows, who = (key & 0xFFFFFFFF).astype(np.int32), (key >> 32).astype(np.int32)
    return _Tracks(rows, who, recording.frame_of_samples()[rows], who[1:] == who[:-1])


def clocks_differ(recording: Recording) -> bool:
    """Whether individuals were sampled at other times, which is not the same as having gaps."""
    if recording.time_unit == "frames" or len(recording.ids) < 2 or not recording.missing:
        return False
    frame, who, count = recording.frame_of_samples(), recording.who, len(recording.ids)
    first, last = np.zeros(count, np.int32), np.full(count, -1, np.int32)
    first[who[::-1]], last[who] = frame[::-1], frame
    spans, seen = last - first + 1, np.bincount(who, minlength=count)
    if (seen >= 0.95 * spans).all():
        return False
    shown = np.diff(recording.starts) > 0
    times, rank = recording.times[shown], np.cumsum(shown, dtype=np.int32) - 1
    _, who, frame, linked = _tracks(recording)
    frame = rank[frame]
    steps = np.diff(times[frame])[linked]
    closer_than_any_track = (np.diff(times) < 0.6 * np.quantile(steps, 0.05)).mean() > 0.02
    alive = (rank[last] - rank[first] + 1)[seen > 0].sum()
    strides, owner = np.diff(frame)[linked], who[1:][linked]
    interleaved = len(who) < min(1.2 * len(times), 0.55 * alive) and (strides > 1).mean() > 0.3
    in_step = np.bincount(owner[strides == 1], minlength=count)
    as_before = (strides[1:] == strides[:-1]) & (owner[1:] == owner[:-1])
    steady = np.bincount(owner[1:][as_before], minlength=count)
    one_is_slower = ((seen > 10) & (in_step == 0) & (steady > 0.7 * seen)).any()
    return bool(closer_than_any_track or interleaved or one_is_slower)


def resample(recording: Recording, rate: float | None, max_gap: float | None) -> Recording:
    """Interpolate linearly, at `rate` or the usual one. A sample between two long gaps moves to
    the nearest tick. Ticks at which nobody is seen are left out."""
    rows, who, frame, linked = _tracks(recording)
    if not linked.any():
        raise InputError("it cannot be resampled, as no individual is seen twice")
    times, xy = recording.times[frame], recording.xy[rows]
    origin, gaps = times.min(), np.diff(times)
    own_steps, usual = _usual_steps(gaps[linked], who[1:][linked], len(recording.ids))
    step = 1 / rate if rate else usual
    longest = np.full(len(own_steps), max_gap) if max_gap else GAP_IN_STEPS * own_steps
    bridged = linked & (gaps <= longest[who[1:]] * (1 + _ON_TICK))
    ticks = (times - origin) / step
    check_size(ticks.max(), "ticks of the common clock", 2**40)
    ticks = np.where(abs(ticks - np.rint(ticks)) < _ON_TICK, np.rint(ticks), ticks)

    # A sample gives the ticks from its own time up to the next sample's, if that gap is bridged.
    begins, onward = np.ceil(ticks), np.append(bridged, False)
    counts = np.where(onward, np.roll(begins, -1) - begins, begins == ticks).astype(np.int64)
    firsts = np.flatnonzero(np.append(True, ~bridged))
    alone = firsts[np.add.reduceat(counts, firsts) == 0]
    begins[alone], counts[alone], onward[alone] = np.rint(ticks[alone]), 1, False
    check_size(counts.sum(), "resampled positions")
    source = np.repeat(np.arange(len(ticks)), counts)
    tick = (begins - (np.cumsum(counts) - counts))[source] + np.arange(len(source))
    after = source + onward[source]
    width = ticks[after] - ticks[source]
    share = np.divide(tick - ticks[source], width, out=np.zeros(len(tick)), where=width > 0)
    xy = xy[source] + share[:, None] * (xy[after] - xy[source])

    key = tick.astype(np.int64) * len(recording.ids) + who[source]
    key, order = np.unique(key, return_index=True)
    tick = key // len(recording.ids)
    starts = np.flatnonzero(np.diff(tick, prepend=-1, append=tick[-1] + 1))
    unit = f" {recording.time_unit}" if recording.time_unit else ""
    note = (
        f"{counted(len(who), 'sample')} at {len(recording.times):,} times resampled to steps of "
        f"{step:.6g}{unit}; {counted(int((linked & ~bridged).sum()), 'long gap')} left open"
    )
    return replace(
        recording,
        times=origin + np.round(tick[starts[:-1]] * step, 9 - min(0, int(np.log10(step)))),
        starts=starts,
        who=who[source[order]],
        xy=xy[order],
        notes=(*recording.notes, note),
    )


def _usual_steps(gaps: np.ndarray, who: np.ndarray, count: int) -> tuple[np.ndarray, float]:
    """Each individual's median step, and the median of those."""
    steps = np.bincount(who, minlength=count)
    ends = np.cumsum(steps)
    medians = np.full(count, np.quantile(gaps, 0.5, method="lower"))
    known = np.flatnonzero(steps >= _FEWEST_STEPS)
    for one in known:
        middle = (steps[one] - 1) // 2
        medians[one] = np.partition(gaps[ends[one] - steps[one] : ends[one]], middle)[middle]
    usual = np.quantile(medians[known] if len(known) else medians, 0.5, method="lower")
    near = gaps[abs(gaps - usual) < 0.25 * usual]  # their mean is free of jitter and rounding
    round_one = float(f"{near.mean():.2g}")
    return medians, round_one if abs(round_one / near.mean() - 1) < 0.005 else float(near.mean())
