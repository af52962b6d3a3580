"""Clean tracks on an even clock, and the time scales on which to read them."""

import math
from typing import NamedTuple

import numpy as np

from swarmlead.errors import InputError
from swarmlead.jit import kernel
from swarmlead.recordings.recording import Recording

MOST_CELLS = 100_000_000
_LONGEST_BRIDGE = 6  # ticks; longer gaps stay gaps
_LONGEST_PAUSE = 16  # ticks; what a pause of the whole recording shrinks to
_JUMP = 5.0  # a step this many times the usual one is a tracking fault
_SPANS = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256)


class Tracks(NamedTuple):
    """Each track from its first tick to its last, end to end, in units of a usual step.

    Running sums are kept in place of positions, so that a mean over any span costs the same.
    """

    first: np.ndarray  # tick at which each track begins
    offsets: np.ndarray  # where each track's cells begin; each has a leading cell of zeros
    sums: np.ndarray  # (cells, x y valid)
    frame_ticks: np.ndarray  # the tick of each frame of the recording
    tick: float  # its length, on the recording's clock
    step: float  # the usual step, in the recording's unit
    faults: float  # outliers and jumps for each sample

    @property
    def ticks(self) -> int:
        return int(self.frame_ticks[-1]) + 1

    @property
    def crowd(self) -> float:
        """How many tracks are alive at a time."""
        return max((len(self.sums) - len(self.first)) / self.ticks, 1.0)


def clean_tracks(recording: Recording) -> Tracks:
    """Drop outliers, cut tracks where they jump, and bridge short gaps.

    A tick is the usual time from one sample of a track to its next.
    """
    times, xy = (np.require(part, float, ["C", "W"]) for part in (recording.times, recording.xy))
    starts = recording.starts.astype(np.int64)
    who = np.require(recording.who, np.int32, ["C", "W"])
    intervals = _intervals(times, starts, who, len(recording.ids))
    tick = np.quantile(intervals, 0.5, method="lower", overwrite_input=True)
    del intervals
    pauses = np.diff(times) / tick
    pauses = np.where(np.abs(pauses - np.rint(pauses)) < 0.1 * pauses, np.rint(pauses), pauses)
    frame_ticks = np.concatenate([[0], np.cumsum(np.minimum(pauses, _LONGEST_PAUSE))]).round(6)
    counts = np.bincount(recording.who, minlength=len(recording.ids))
    bounds = np.concatenate([[0], np.cumsum(counts)])
    samples = np.zeros((len(recording.who) + 1, 4))
    _by_track(starts, who, xy, frame_ticks, bounds[:-1].copy(), samples)
    first = np.ceil(samples[bounds[:-1], 0]).astype(np.int64)
    last = np.floor(samples[bounds[1:] - 1, 0]).astype(np.int64)
    offsets = np.concatenate([[0], np.cumsum(np.where(counts, last - first + 2, 1))])
    if offsets[-1] > MOST_CELLS:
        raise InputError(
            f"the tracks span {offsets[-1]:,} positions, gaps included, and the limit is "
            f"{MOST_CELLS:,}: take a shorter period"
        )
    moves = samples[samples[:, 3] > 0, 3]
    step = float(np.quantile(moves, 0.75, overwrite_input=True)) if len(moves) else 0.0
    sums = np.zeros((offsets[-1], 3))
    origin = recording.xy.mean(axis=0)
    faults = _resample(samples, bounds, first, offsets, origin, step or 1.0, sums)
    return Tracks(first, offsets, sums, frame_ticks, float(tick), step, faults / len(recording.who))


@kernel
def _intervals(times: np.ndarray, starts: np.ndarray, who: np.ndarray, tracks: int) -> np.ndarray:
    """The time from each sample of a track to its next."""
    last, intervals, found = np.full(tracks, -1), np.empty(len(who)), 0
    for frame in range(len(times)):
        for track in who[starts[frame] : starts[frame + 1]]:
            intervals[found] = times[frame] - times[last[track]]
            found += last[track] >= 0
            last[track] = frame
    return intervals[:found]


@kernel
def _by_track(
    starts: np.ndarray,
    who: np.ndarray,
    xy: np.ndarray,
    ticks: np.ndarray,
    begins: np.ndarray,
    samples: np.ndarray,
) -> None:
    """Sort samples by track, as rows of tick, x, y and the speed of arrival."""
    filled = np.zeros(len(begins), np.int64)
    for frame in range(len(ticks)):
        for row in range(starts[frame], starts[frame + 1]):
            at = begins[who[row]] + filled[who[row]]
            samples[at, 0], samples[at, 1], samples[at, 2] = ticks[frame], xy[row, 0], xy[row, 1]
            if filled[who[row]]:
                samples[at, 3] = _speed(samples, at - 1, at)
            filled[who[row]] += 1


@kernel(inline="always")
def _speed(samples: np.ndarray, early: int, late: int) -> float:
    dx, dy = samples[late, 1] - samples[early, 1], samples[late, 2] - samples[early, 2]
    return math.sqrt(dx * dx + dy * dy) / max(samples[late, 0] - samples[early, 0], 1.0)


@kernel
def _resample(
    samples: np.ndarray,
    bounds: np.ndarray,
    first: np.ndarray,
    offsets: np.ndarray,
    origin: np.ndarray,
    step: float,
    sums: np.ndarray,
) -> int:
    faults = 0
    for track in range(len(first)):
        begin, end, base = bounds[track], bounds[track + 1], offsets[track] + 1 - first[track]
        good = begin
        for at in range(begin, end):
            speed, jumped = _speed(samples, good, at), False
            if speed > _JUMP * step:
                alike = 0  # a sprint has many fast steps, a fault has few
                for near in range(max(at - 4, begin), min(at + 5, end)):
                    alike += samples[near, 3] * _JUMP > speed
                jumped = alike < 5
            if jumped:
                faults += 1
                if at + 1 == end or _speed(samples, good, at + 1) > speed / _JUMP * 2:
                    good = at  # it does not come back: the track goes on from here
                continue
            early, late = samples[good, 0], samples[at, 0]
            bridged = late - early <= _LONGEST_BRIDGE and at > good
            for tick in range(int(early) + 1 if bridged else math.ceil(late), int(late) + 1):
                back = (late - tick) / max(late - early, 1e-9)
                for axis in range(2):
                    place = samples[at, axis + 1] - origin[axis]
                    place -= back * (samples[at, axis + 1] - samples[good, axis + 1])
                    sums[base + tick, axis] = place / step
                sums[base + tick, 2] = 1
            good = at
        for cell in range(offsets[track] + 1, offsets[track + 1]):
            for column in range(3):
                sums[cell, column] += sums[cell - 1, column]
    return faults


def smoothed(tracks: Tracks, who: np.ndarray, ticks: np.ndarray, span: int) -> np.ndarray:
    """Mean positions over the `span` ticks that end at `ticks`; NaN where any is missing."""
    means = np.empty((len(who), 2))
    _means(tracks.first, tracks.offsets, tracks.sums, who, ticks, span, means)
    return means


@kernel
def _means(
    first: np.ndarray,
    offsets: np.ndarray,
    sums: np.ndarray,
    who: np.ndarray,
    ticks: np.ndarray,
    span: int,
    means: np.ndarray,
) -> None:
    for row in range(len(who)):
        track = who[row]
        late = offsets[track] + 1 + ticks[row] - first[track]
        early = late - span
        inside = early >= offsets[track] and late < offsets[track + 1]
        whole = inside and sums[late, 2] - sums[early, 2] == span
        for axis in range(2):
            means[row, axis] = (sums[late, axis] - sums[early, axis]) / span if whole else np.nan


def present(tracks: Tracks, ticks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every pair of a track and an index into the rising `ticks` that lies within its life."""
    begin = np.searchsorted(ticks, tracks.first)
    counts = np.searchsorted(ticks, tracks.first + np.diff(tracks.offsets) - 1) - begin
    who = np.repeat(np.arange(len(counts)), counts)
    return who, np.arange(len(who)) - np.repeat(np.cumsum(counts) - counts - begin, counts)


def spread_ticks(tracks: Tracks, most: int) -> np.ndarray:
    """All ticks, or `most` of them spread evenly."""
    return np.linspace(0, tracks.ticks - 1, min(most, tracks.ticks)).round().astype(np.int64)


class Motion(NamedTuple):
    """How agents move at one time scale. Changes of velocity are over one span."""

    position: np.ndarray
    velocity: np.ndarray
    last_change: np.ndarray
    next_change: np.ndarray


def motion_at(tracks: Tracks, who: np.ndarray, ticks: np.ndarray, span: int) -> Motion:
    """Only `next_change` looks past `ticks`."""
    places = [smoothed(tracks, who, ticks + shift * span, span) for shift in (-2, -1, 0, 1)]
    before, now, after = ((places[k + 1] - places[k]) / span for k in range(3))
    return Motion(places[2], now, now - before, after - now)


def choose_spans(tracks: Tracks) -> tuple[int, int, int]:
    """Three time scales, in ticks, from just under the one at which motion rises out of noise.

    Position noise makes each change of velocity undo the last (a correlation of -2/3), and
    oversampling makes it repeat the last while the velocity hardly changes.
    """
    ticks = spread_ticks(tracks, 200)
    who, instant = present(tracks, ticks)
    life = np.average(np.diff(tracks.offsets) - 1, weights=np.diff(tracks.offsets))
    clear = 1
    for span in (span for span in _SPANS if span <= life / 16):
        motion = motion_at(tracks, who, ticks[instant], span)
        known = np.isfinite(motion.last_change[:, 0] + motion.next_change[:, 0])
        if known.sum() < len(who) / 4:
            break
        clear = span
        speed, last, then = (part[known] for part in motion[1:])
        size = squares(last) + squares(then) + 1e-10
        weight = 1 / (size + 4 * size.mean())
        repeat = 2 * (weight @ np.einsum("ij,ij->i", last, then)) / (weight @ size)
        if repeat > -0.45 and (repeat < 0.6 or size.mean() > 0.02 * squares(speed).mean()):
            break
    short = (clear + 1) // 2
    long = max(short, min(16 * short, int(life / 14)))
    return short, round(math.sqrt(short * long)), long


def squares(vectors: np.ndarray) -> np.ndarray:
    """The squared length of each row."""
    return np.einsum("...i,...i->...", vectors, vectors)
