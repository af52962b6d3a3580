"""Turn the samples of one source or several into a `Recording`."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from swarmlead.errors import InputError
from swarmlead.recordings import clocks
from swarmlead.recordings.geography import project
from swarmlead.recordings.limits import check_size
from swarmlead.recordings.options import ReadOptions
from swarmlead.recordings.ordering import by_frame, sort_names
from swarmlead.recordings.recording import Recording, counted, listed
from swarmlead.recordings.resampling import clocks_differ, resample
from swarmlead.recordings.samples import Samples
from swarmlead.recordings.units import DEGREES, METRES

_COUNTED_NOTE = re.compile(r"([\d,]+) (row|sample|message)s?( .*)")


def assemble(parts: list[Samples], options: ReadOptions) -> Recording:
    """The parts are used up: their arrays may become the recording's."""
    for part in parts:
        clocks.apply_rate(part, options.fps)
    samples = parts[0] if len(parts) == 1 else _merged(parts)
    parts.clear()
    check_size(len(samples.who))
    if not samples.present.any():
        raise InputError("it holds no position")
    if not np.isfinite(samples.times).all():
        raise InputError("some of its times are not numbers")
    clocks.start_at_zero(samples)
    if samples.unit == DEGREES:
        project(samples)
    samples.names = samples.names or ["0"]
    if len(set(samples.names)) < len(samples.names):
        raise InputError(f"two of its individuals have the same name: {listed(samples.names)}")
    if options.resample or (options.resample is None and clocks_differ(samples)):
        resample(samples, options.resample, options.max_gap)
    return by_frame(samples)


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
