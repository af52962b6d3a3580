"""Sort samples, by frame or by individual, and deal with those that come twice."""

import re

import numpy as np

from swarmlead.errors import InputError
from swarmlead.recordings.arrow import to_arrow, to_numpy
from swarmlead.recordings.recording import Recording, counted
from swarmlead.recordings.samples import Samples
from swarmlead.recordings.threads import in_threads, taken

_DIGITS = re.compile(r"\d{1,18}")


def sort_names(samples: Samples) -> None:
    """Put r2 before r10, so that the order of rows, columns or files makes no difference."""
    names = samples.names or []
    lengths = np.fromiter(map(len, names), int, len(names))
    if len(names) < 2:
        return
    if "".join(names).isdecimal() and 0 < lengths.min() <= lengths.max() <= 17:
        order = np.argsort(np.fromiter(map(int, names), np.int64) * 32 + lengths, kind="stable")
    else:
        keys = [_DIGITS.sub(lambda run: run[0].zfill(18), name) + "\0" + name for name in names]
        order = np.array(sorted(range(len(names)), key=keys.__getitem__))
    if (order[1:] < order[:-1]).any():
        samples.names = list(map(names.__getitem__, order.tolist()))
        samples.who = taken(np.argsort(order).astype(np.int32), samples.who)


def by_frame(samples: Samples) -> Recording:
    """A frame for each distinct time. The samples are used up."""
    names = tuple(samples.names or ())
    times, key = _frames(samples.times)
    key *= len(names)
    key += samples.who
    samples.times = key  # sorted along with the rest, in place of the times
    if not (present := samples.present).all():
        samples.take(present)
    del key, present
    starts = None
    if not (samples.times[1:] > samples.times[:-1]).all():
        starts = _sort_on_grid(samples, len(times), len(names))
        if starts is None:
            samples.take(np.argsort(samples.times))
            again = np.flatnonzero(samples.times[1:] == samples.times[:-1]) + 1
            _drop_repeats(samples, again, times[samples.times[again] // len(names)])
    if starts is None:
        starts = np.searchsorted(samples.times, np.arange(len(times) + 1) * len(names))
    samples.times = times
    who, xy = np.asarray(samples.who, np.int32), np.column_stack([samples.x, samples.y])
    facts = samples.unit, samples.time_unit, samples.y_down, samples.source, tuple(samples.notes)
    return Recording(names, times, starts, who, xy, *facts)


def by_track(samples: Samples) -> None:
    """Keep the samples that have a position, sorted by individual and then time."""
    if not (present := samples.present).all():
        samples.take(present)
    few = len(samples.names or ()) <= 1 << 16  # NumPy sorts 16 bits by radix

    def group() -> np.ndarray:
        samples.take(
            np.argsort(samples.who.astype(np.uint16) if few else samples.who, kind="stable")
        )
        return samples.who[1:] == samples.who[:-1]

    linked = group()
    if (linked & (samples.times[1:] < samples.times[:-1])).any():
        samples.take(np.argsort(samples.times))
        linked = group()
    again = np.flatnonzero(linked & (samples.times[1:] == samples.times[:-1])) + 1
    _drop_repeats(samples, again, samples.times[again])


def _drop_repeats(samples: Samples, again: np.ndarray, times: np.ndarray) -> None:
    """Each of the rows `again` has the individual and the time of the row before it."""
    x, y, names = samples.x, samples.y, samples.names or []
    for place in np.flatnonzero((x[again] != x[again - 1]) | (y[again] != y[again - 1]))[:1]:
        row = again[place]
        one, other = (f"({x[at]:.10g}, {y[at]:.10g})" for at in (row - 1, row))
        raise InputError(
            f"'{names[samples.who[row]]}' is in two places at time {times[place]:.15g}: {one} and "
            f"{other}. Remove the duplicate sample"
            + " or, if a column tells individuals apart, give --id-column"
            * (samples.clock != "stamp")
        )
    if len(again):
        kept = np.ones(len(x), bool)
        kept[again] = False
        samples.take(kept)
        samples.notes.append(f"{counted(len(again), 'repeated sample')} set aside")


def _frames(times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct times, and each sample's place among them."""
    if not (falls := times[1:] < times[:-1]).any():
        firsts = np.concatenate([[0], np.flatnonzero(times[1:] != times[:-1]) + 1])
        return times[firsts], np.repeat(np.arange(len(firsts)), np.diff(firsts, append=len(times)))
    run = int(falls.argmax()) + 1
    if len(times) % run == 0 and (times.reshape(-1, run) == times[:run]).all():  # track by track
        distinct, places = _frames(times[:run])
        return distinct, np.tile(places, len(times) // run)
    some = times[np.random.default_rng(0).integers(len(times), size=100_000)]
    if len(times) < 100_000 or len(np.unique(some)) > 0.95 * len(some):
        return np.unique(times, return_inverse=True)
    # With few distinct times, hashing beats a sort.
    coded = in_threads(lambda half: to_arrow(half).dictionary_encode(), np.array_split(times, 2))
    found = [to_numpy(half.dictionary) for half in coded]
    distinct = np.unique(np.concatenate(found))
    halves = [
        taken(np.searchsorted(distinct, own).astype(np.int32), to_numpy(half.indices, np.int32))
        for half, own in zip(coded, found, strict=True)
    ]
    return distinct, np.concatenate(halves, dtype=np.int64)


def _sort_on_grid(samples: Samples, frames: int, count: int) -> np.ndarray | None:
    """Sort in one pass and return the frames' starts, if the cells are distinct and dense."""
    key = samples.times
    if frames * count > 3 * len(key):
        return None
    rows = np.full((frames, count), -1, np.int32)
    rows.ravel()[key] = np.arange(len(key), dtype=np.int32)
    filled = rows >= 0
    starts = np.append(0, np.count_nonzero(filled, axis=1).cumsum())
    if starts[-1] < len(key):
        return None
    order = rows[filled]
    samples.who = np.broadcast_to(np.arange(count, dtype=np.int32), rows.shape)[filled]
    samples.x, samples.y = taken(samples.x, order), taken(samples.y, order)
    return starts
