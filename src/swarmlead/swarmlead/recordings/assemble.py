"""Turn the samples of one source or several into a `Recording`."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from swarmlead.errors import InputError
from swarmlead.recordings import clocks
from swarmlead.recordings.arrow import to_arrow, to_numpy
from swarmlead.recordings.geography import project
from swarmlead.recordings.limits import check_size
from swarmlead.recordings.options import ReadOptions
from swarmlead.recordings.recording import Recording, counted, listed
from swarmlead.recordings.resampling import clocks_differ, resample
from swarmlead.recordings.samples import Samples
from swarmlead.recordings.units import DEGREES, METRES

_DIGITS = re.compile(r"(\d{1,18})")
_COUNTED_NOTE = re.compile(r"([\d,]+) (row|sample|message)s?( .*)")


def assemble(parts: Sequence[Samples], options: ReadOptions) -> Recording:
    """The parts are used up: their arrays may become the recording's."""
    for part in parts:
        clocks.apply_rate(part, options.fps)
    samples = parts[0] if len(parts) == 1 else _merged(parts)
    check_size(len(samples.who))
    if not (np.isfinite(samples.x) & np.isfinite(samples.y)).any():
        raise InputError("it holds no position")
    if not np.isfinite(samples.times).all():
        raise InputError("some of its times are not numbers")
    clocks.start_at_zero(samples)
    if samples.unit == DEGREES:
        project(samples)
    recording = _in_order(samples)
    if options.resample or (options.resample is None and clocks_differ(recording)):
        return resample(recording, options.resample, options.max_gap)
    return recording


def sort_names(samples: Samples) -> None:
    """Put r2 before r10, so that the order of rows, columns or files makes no difference."""
    names = samples.names or []
    if len(set(map(len, names))) <= 1:
        keys: list = names
    elif all(name.isdecimal() and len(name) < 19 for name in names):
        keys = [int(name) * 32 + len(name) for name in names]
    else:
        keys = [_DIGITS.sub(lambda run: run[0].zfill(18), name) + "\0" + name for name in names]
    order = sorted(range(len(names)), key=keys.__getitem__)
    if order != list(range(len(names))):
        samples.names = [names[place] for place in order]
        samples.who = np.argsort(order).astype(np.int32)[samples.who]


def _merged(parts: Sequence[Samples]) -> Samples:
    """The same name in two parts is the same individual."""
    check_size(sum(len(part.who) for part in parts))
    unit = _common_unit(parts)
    places: dict[str, int] = {}
    who = [
        np.array([places.setdefault(n, len(places)) for n in part.names or ()], np.int32)[part.who]
        for part in parts
    ]
    merged = replace(
        parts[0],
        names=list(places),
        who=np.concatenate(who),
        times=np.concatenate([part.times for part in parts]),
        x=np.concatenate([part.x for part in parts]),
        y=np.concatenate([part.y for part in parts]),
        source=f"{len(parts)} files, {listed(dict.fromkeys(part.source for part in parts))}",
        unit=unit,
        time_unit=clocks.common_time_unit(parts),
        notes=_added_up([note for part in parts for note in part.notes]),
    )
    sort_names(merged)
    return merged


def _common_unit(parts: Sequence[Samples]) -> str | None:
    units = list(dict.fromkeys(part.unit for part in parts))
    known = [unit for unit in units if unit]
    if len(known) > 1 and set(known) == set(units) <= set(METRES):
        for part in parts:
            factor = METRES[str(part.unit)] / METRES[known[0]]
            part.x, part.y = part.x * factor, part.y * factor
    elif len(known) > 1 or (DEGREES in known and len(units) > 1):
        raise InputError(f"their units differ: {listed(unit or 'unknown' for unit in units)}")
    return known[0] if known else None


def _added_up(notes: list[str]) -> list[str]:
    """'2 rows without a position' and '1 row without a position' make one note."""
    totals: dict[tuple[str, str], int] = {}
    for note in notes:
        found = _COUNTED_NOTE.fullmatch(note)
        key, count = ((found[2], found[3]), found[1]) if found else (("", note), "0")
        totals[key] = totals.get(key, 0) + int(count.replace(",", ""))
    return [(counted(count, noun) if noun else "") + rest for (noun, rest), count in totals.items()]


def _in_order(samples: Samples) -> Recording:
    names = tuple(samples.names or ["0"])
    if len(set(names)) < len(names):
        raise InputError(f"two of its individuals have the same name: {listed(names)}")
    times, key = _frames(samples.times)
    who, x, y = samples.who, samples.x, samples.y
    present = np.isfinite(x) & np.isfinite(y)
    if not present.all():
        key, who, x, y = key[present], who[present], x[present], y[present]
    key *= len(names)
    key += who
    xy = np.column_stack([x, y])
    if not (key[1:] > key[:-1]).all():
        order = _order(key, len(times) * len(names))
        key, who, xy = key.take(order), who.take(order), xy.take(order, axis=0)
        again = np.flatnonzero(key[1:] == key[:-1]) + 1
        for row in again[(xy[again] != xy[again - 1]).any(axis=1)][:1]:
            raise InputError(
                f"'{names[who[row]]}' is in two places at time {times[key[row] // len(names)]:.15g}"
                ": ({:.10g}, {:.10g}) and ({:.10g}, {:.10g}). ".format(*xy[row - 1], *xy[row])
                + "Remove the duplicate sample or, if they are two individuals, give --id-column"
            )
        if len(again):
            key, who, xy = (np.delete(values, again, axis=0) for values in (key, who, xy))
            samples.notes.append(f"{counted(len(again), 'repeated sample')} set aside")
    starts = np.searchsorted(key, np.arange(len(times) + 1) * len(names))
    facts = samples.unit, samples.time_unit, samples.y_down, samples.source, tuple(samples.notes)
    return Recording(names, times, starts, np.asarray(who, np.int32), xy, *facts)


def _frames(times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct times, and each sample's place among them."""
    if (times[1:] >= times[:-1]).all():
        firsts = np.concatenate([[0], np.flatnonzero(times[1:] != times[:-1]) + 1])
        return times[firsts], np.repeat(np.arange(len(firsts)), np.diff(firsts, append=len(times)))
    coded = to_arrow(times).dictionary_encode()  # hashing, which is quicker than a sort
    distinct, places = np.unique(to_numpy(coded.dictionary), return_inverse=True)
    return distinct, places.take(to_numpy(coded.indices, np.int32))


def _order(key: np.ndarray, cells: int) -> np.ndarray:
    """An order that sorts the keys, in one pass where they are distinct and fill their range."""
    if cells <= 3 * len(key):
        rows = np.full(cells, -1, np.int32)
        rows[key] = np.arange(len(key), dtype=np.int32)
        order = rows[rows >= 0]
        if len(order) == len(key):
            return order
    return np.argsort(key)
