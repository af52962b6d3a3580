"""A table's times, from one column or from a date beside a time."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from swarmlead.recordings.clocks import DAY
from swarmlead.recordings.options import ReadOptions
from swarmlead.recordings.tables import columns, numbers
from swarmlead.recordings.tables.cells import Cells
from swarmlead.recordings.tables.dates import parse_moments
from swarmlead.recordings.units import PER_SECOND

_SERIAL_OF_1970 = 25_569  # a spreadsheet counts days from 1899
_LIKELY_SERIALS = 32_874, 58_441  # 1990 to 2060


@dataclass
class Times:
    values: np.ndarray  # NaN where a cell cannot be read
    unit: str | None = None
    clock: str = ""
    doubtful_date: str = ""
    notes: list[str] = field(default_factory=list)


def time_places(header: Sequence[str], options: ReadOptions) -> list[int]:
    """The column of times, then any that completes it: a date, or nanoseconds."""
    frames, dates = columns.named(header, columns.FRAMES), columns.named(header, columns.DATES)
    if options.time_column is not None:
        main = [columns.chosen(header, options.time_column, "time-column")]
    else:
        times = columns.time_columns(header)
        main = (frames + times if options.fps else times + frames) + dates
    rest = dates + columns.named(header, columns.NANOSECONDS)
    return main[:1] + [place for place in rest if place not in main[:1]][: bool(main)]


def read_times(cells: Cells, places: Sequence[int], options: ReadOptions, gps: bool) -> Times:
    main, *rest = places
    has_date = bool(rest) and columns.key_of(cells.header[rest[0]]) in columns.DATES
    times = _column(cells, main, options, has_date)
    if rest and not has_date:
        times.values += cells.numbers(rest[0], np.isfinite(times.values)) / 1e9
    elif has_date and times.clock != "date" and times.unit != "frames":
        if not times.clock and not times.unit:
            _as_time_of_day(times, gps, serial_date=not cells.is_text(rest[0]))
        if times.clock == "day":
            dates = _column(cells, rest[0], options, False)
            if dates.clock != "date":
                raise cells.fault(rest[0], cells.cell(rest[0], 0), "is not a date")
            dates.values += times.values
            return dates
    return times


def _column(cells: Cells, place: int, options: ReadOptions, within_day: bool) -> Times:
    column = cells.columns[place]
    if pa.types.is_temporal(column.type):
        return _from_arrow(column)
    if not cells.is_text(place):
        return _from_numbers(cells.numbers(place), cells.header[place])
    first = [text for text in column.slice(0, 200).cast("string").to_pylist() if text]
    if 2 * sum(map(numbers.is_number, first)) > len(first):
        texts, codes = cells.labels(place)
        readable = np.array([t.isdigit() or bool(numbers.readings(t)) for t in texts])[codes]
        return _from_numbers(cells.numbers(place, readable), cells.header[place])
    for zone in (None, "UTC"):
        with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
            return _from_arrow(column.cast(pa.timestamp("ns", zone)))
    texts, codes = cells.labels(place)
    moments = parse_moments(texts, options.date_order, within_day)
    return Times(moments.seconds[codes], "s", "date" if moments.dated else "day", moments.doubtful)


def _from_arrow(column: pa.ChunkedArray) -> Times:
    if pa.types.is_date(column.type):
        column = column.cast(pa.timestamp("ms"))
    kind = column.type
    whole = column.cast(pa.int32() if kind.bit_width == 32 else pa.int64())
    seconds = Cells({0: whole}, [""], [0], None).numbers(0) / PER_SECOND[kind.unit]
    clock = "date" if pa.types.is_timestamp(kind) else "day" if pa.types.is_time(kind) else ""
    return Times(seconds, "s", clock)


def _from_numbers(values: np.ndarray, name: str) -> Times:
    unit = columns.time_unit_of(name)
    if unit in PER_SECOND:
        return Times(values if unit == "s" else values / PER_SECOND[unit], "s")
    some = values[:: len(values) // 100_000 + 1]
    if unit or not ((some > _LIKELY_SERIALS[0]) & (some < np.inf)).any():
        return Times(values, unit)
    some = np.unique(some[np.isfinite(some)])
    low, high = some[0], some[max(len(some) - 2, 0)]  # the last may be a row of totals
    if _LIKELY_SERIALS[0] < low and high < _LIKELY_SERIALS[1] and _are_serial_days(some, name):
        seconds = (values - _SERIAL_OF_1970) * DAY
        whole = np.nanmax(abs(seconds - np.rint(seconds))) < 0.05
        note = "the times are read as a spreadsheet's day numbers"
        return Times(np.round(seconds, 0 if whole else 3), "s", "date", notes=[note])
    if "date" in columns.key_of(name) and low > 19_000_000 and high < 21_000_000_000_000:
        distinct, codes = np.unique(values, return_inverse=True)
        moments = parse_moments([f"{value:.0f}" for value in distinct], None)
        if moments.dated:
            return Times(moments.seconds[codes], "s", "date")
    for unit in ("s", "ms", "us", "ns"):
        if 9e8 * PER_SECOND[unit] < low and high < 3e9 * PER_SECOND[unit]:
            notes = [f"the times are read as Unix time in {unit}"] * (unit != "s")
            return Times(values / PER_SECOND[unit], "s", notes=notes)
    return Times(values)


def _are_serial_days(distinct: np.ndarray, name: str) -> bool:
    """Whether numbers such as 45352.541667 make more sense as days than as seconds."""
    if "date" in columns.key_of(name):
        return True
    if len(distinct) < 2:
        return False
    whole_seconds = (abs(distinct * DAY - np.rint(distinct * DAY)) < 0.005).all()
    whole_thousandths = (abs(distinct * 1e3 - np.rint(distinct * 1e3)) < 1e-4).all()
    step = np.median(np.diff(distinct))
    like_video = step > 1 / 250 and columns.key_of(name) == "t"  # as our own files may be
    return bool(step < 2e-4 or (whole_seconds and not whole_thousandths and not like_video))


def _as_time_of_day(times: Times, gps: bool, serial_date: bool) -> None:
    """Beside a date, a number may be a spreadsheet's share of a day or a receiver's hhmmss."""
    values = times.values[np.isfinite(times.values)]
    if not len(values):
        return
    if serial_date and values.max() < 1:
        times.values, times.clock = np.round(times.values * DAY, 3), "day"
    elif (
        gps
        and 100 <= values.max() < 240_000
        and max((values % 100).max(), (values // 100 % 100).max()) < 60
    ):
        hours, rest = np.divmod(times.values, 10_000)
        times.values, times.clock = 3600 * hours + 60 * (rest // 100) + rest % 100, "day"
