"""Put individuals whose clocks differ on one clock."""

import itertools
from dataclasses import replace

import numpy as np

from swarmlead.errors import InputError
from swarmlead.recordings.limits import check_size
from swarmlead.recordings.ordering import by_track
from swarmlead.recordings.recording import counted
from swarmlead.recordings.samples import Samples
from swarmlead.recordings.threads import in_threads

GAP_IN_STEPS = 2.5  # bridges one lost sample, but not two
_FEWEST_STEPS = 4  # from which an individual's own rate is known
_ON_TICK = 1e-3  # of a step
_EXCERPT = 200_000  # samples, by which the clocks of a long recording are judged
_BLOCK = 1 << 16  # samples that are resampled at once, which stay in the cache


def clocks_differ(samples: Samples) -> bool:
    """Whether individuals were sampled at other times, which is not the same as having gaps."""
    if samples.time_unit == "frames" or len(samples.names or ()) < 2:
        return False
    count = len(samples.names or ())
    if len(samples.who) % count == 0:
        for grid in (samples.times.reshape(-1, count), samples.times.reshape(count, -1).T):
            if (grid[0] == grid[0, 0]).all() and (grid == grid[:, :1]).all():
                return False  # every frame is complete
    part = _excerpt(samples)
    by_track(part)
    who, (times, frame) = part.who, np.unique(part.times, return_inverse=True)
    linked = who[1:] == who[:-1]
    strides, owner = np.diff(frame)[linked], who[1:][linked]
    if not (strides > 1).any():
        return False
    shortest = np.quantile(np.diff(part.times)[linked], 0.05)
    close = np.diff(times) < 0.6 * shortest
    close[frame[:-1][linked][strides == 1]] = False  # someone's own step, on an uneven clock
    rounded_apart = (close & (np.diff(times) < 1e-4 * shortest)).any()
    closer_than_any_track = close.mean() > 0.08 or rounded_apart
    together, apart = len(who) - len(times), np.count_nonzero(strides > 1)
    interleaved = apart >= 8 and together < 0.08 * apart
    steps, in_step = np.bincount(owner), np.bincount(owner, strides == 1)
    steady = np.bincount(owner, np.append(False, strides[1:] == strides[:-1]))
    one_is_slower = ((steps >= 10) & (in_step == 0) & (steady > 0.7 * steps)).any()
    return bool(closer_than_any_track or interleaved or one_is_slower)


def _excerpt(samples: Samples) -> Samples:
    """Four stretches of time, long enough to show some samples of each who is in them."""
    share = _EXCERPT / len(samples.who)
    some = samples.times[np.random.default_rng(0).integers(len(samples.who), size=20_000)]
    while share < 0.5:
        rows = np.zeros(len(samples.who), bool)
        for middle in (0.125, 0.375, 0.625, 0.875):
            first, last = np.quantile(some, [middle - share / 8, middle + share / 8])
            rows |= (samples.times >= first) & (samples.times <= last)
        part = replace(samples, notes=[])
        part.take(rows)
        usual = len(samples.who) / len(samples.names or "1")
        if len(part.who) >= min(usual / 2, 12) * len(np.unique(part.who)):
            return part
        share *= 4
    return replace(samples, notes=[])


def resample(samples: Samples, rate: float | None, max_gap: float | None) -> None:
    """Interpolate linearly, at `rate` or the usual one. A sample between two long gaps moves to
    the nearest tick. Ticks at which nobody is seen are left out."""
    moments = 1 + np.count_nonzero(np.diff(np.sort(samples.times)))
    by_track(samples)
    who, times, gaps = samples.who, samples.times, np.diff(samples.times)
    linked = who[1:] == who[:-1]
    if not linked.any():
        raise InputError("it cannot be resampled, as no individual is seen twice")
    own_steps, usual = _usual_steps(gaps[linked], np.bincount(who))
    step, origin = 1 / rate if rate else usual, times.min()
    longest = np.full(len(own_steps), max_gap) if max_gap else GAP_IN_STEPS * own_steps
    onward = np.append(linked & (gaps <= (longest * (1 + _ON_TICK)).take(who[1:])), False)
    check_size((times.max() - origin) / step, "ticks of the common clock", 2**40)
    check_size(gaps.sum(where=onward[:-1]) / step, "resampled positions")
    del gaps

    ends = np.append(0, np.flatnonzero(~linked) + 1)
    ends = np.append(ends[np.diff(ends // _BLOCK, prepend=-1) > 0], len(who))
    spans = list(itertools.starmap(slice, itertools.pairwise(ends)))
    blocks = in_threads(lambda rows: _on_ticks(samples, rows, onward, origin, step), spans)
    unit = f" {samples.time_unit}" if samples.time_unit else ""
    samples.notes.append(
        f"{counted(len(who), 'sample')} at {moments:,} times resampled to steps of {step:.6g}{unit}"
    )
    if left_open := np.count_nonzero(linked & ~onward[:-1]):
        samples.notes.append(f"{counted(left_open, 'long gap')} left open")
    del who, times
    for name in ("y", "x", "times", "who"):
        setattr(samples, name, np.concatenate([block.pop() for block in blocks]))


def _on_ticks(
    samples: Samples, rows: slice, onward: np.ndarray, origin: float, step: float
) -> list[np.ndarray]:
    """Who, times, x and y for some whole tracks. `onward`: the gap to the next is bridged."""
    who, onward = samples.who[rows], onward[rows].copy()
    ticks = (samples.times[rows] - origin) / step
    nearest = np.rint(ticks)
    ticks = np.where(abs(ticks - nearest) < _ON_TICK, nearest, ticks)

    # A sample gives the ticks from its own time up to the next sample's.
    begins = np.ceil(ticks)
    counts = np.where(onward, np.roll(begins, -1) - begins, begins == ticks).astype(np.int64)
    firsts = np.flatnonzero(np.append(True, ~onward[:-1]))
    alone = firsts[np.add.reduceat(counts, firsts) == 0]
    begins[alone], counts[alone], onward[alone] = nearest[alone], 1, False
    source = np.repeat(np.arange(len(ticks)), counts)
    tick = (begins - (np.cumsum(counts) - counts))[source] + np.arange(len(source))
    fresh = np.append(True, (tick[1:] != tick[:-1]) | (np.diff(who[source]) != 0))
    source, tick = source[fresh], tick[fresh]
    after = source + onward[source]
    width = ticks[after] - ticks[source]
    share = np.divide(tick - ticks[source], width, out=np.zeros(len(tick)), where=width > 0)
    x, y = (v[source] + share * (v[after] - v[source]) for v in (samples.x[rows], samples.y[rows]))
    times = origin + tick * step
    return [who[source], times.round(9) if step > 1e-6 and abs(origin) < 1e6 else times, x, y]


def _usual_steps(gaps: np.ndarray, samples_of: np.ndarray) -> tuple[np.ndarray, float]:
    """Each individual's median step, and the median of those."""
    steps, some = np.maximum(samples_of - 1, 0), gaps[:: len(gaps) // 1_000_000 + 1]
    ends = np.cumsum(steps)
    medians = np.full(len(steps), np.quantile(some, 0.5, method="lower"))
    known = np.flatnonzero(steps >= _FEWEST_STEPS)
    for one in known:
        middle = (steps[one] - 1) // 2
        medians[one] = np.partition(gaps[ends[one] - steps[one] : ends[one]], middle)[middle]
    usual = np.quantile(medians[known] if len(known) else medians, 0.5, method="lower")
    mean = float(gaps.mean(where=abs(gaps - usual) < 0.25 * usual))  # free of jitter and rounding
    round_one = float(f"{mean:.2g}")
    return medians, round_one if abs(round_one / mean - 1) < 0.005 else mean
