"""Read a long or a wide table, GPS logs and Movebank's among them."""

import re
from typing import Any

import numpy as np

from swarmlead.errors import InputError
from swarmlead.recordings.arrow import to_arrow
from swarmlead.recordings.options import ReadOptions
from swarmlead.recordings.ordering import sort_names
from swarmlead.recordings.recording import counted, listed
from swarmlead.recordings.samples import HEIGHT, Samples, from_grid
from swarmlead.recordings.tables import columns
from swarmlead.recordings.tables.cells import Cells, Table
from swarmlead.recordings.tables.layout import Layout, find_layout
from swarmlead.recordings.tables.times import Times, read_times
from swarmlead.recordings.tables.unnamed_ids import find_ids
from swarmlead.recordings.threads import in_threads
from swarmlead.recordings.trackers.poses import chosen_part
from swarmlead.recordings.units import DEGREES, METRES

_TOTALS = re.compile(r"(?i)(grand )?(totals?|sum|summe|gesamt|mean|average):?")
_MOST_UNREADABLE = 0.1  # of the rows; with more, the column is misunderstood


def read_table(table: Table, options: ReadOptions) -> Samples:
    layout = find_layout(table.header, options)
    unit = next((pair.units[0] for pair in layout.pairs if pair.units[0]), None)
    extras = {} if layout.wide else _extra_columns(table.header, layout, unit == DEGREES)
    places = [place for pair in layout.pairs for place in (pair.x, pair.y)]
    cells = table.read([*layout.times, *places], [*layout.ids, *extras.values()])
    if not len(cells):
        raise InputError("it has no rows")
    if layout.times:
        times = read_times(cells, layout.times, options, unit == DEGREES)
    else:
        times = Times(np.arange(len(cells), dtype=float), "frames", notes=["a row is a frame"])
    timed = np.isfinite(times.values)
    notes = times.notes + ([] if timed.all() else _untimed_rows(cells, layout, timed))
    x, y = ([_coordinate(cells, p, axis, timed, unit) for p in layout.pairs] for axis in (0, 1))
    facts: dict[str, Any] = {
        "unit": unit,
        "time_unit": times.unit,
        "clock": times.clock,
        "notes": notes,
    }
    facts |= {"doubtful_date": times.doubtful_date, "y_down": unit == "px"}
    if layout.wide:
        rows = slice(None) if timed.all() else timed
        across, along = in_threads(lambda values: np.array(values).T[rows], (x, y))
        names = [pair.label for pair in layout.pairs]
        samples = from_grid(
            across, along, times.values[rows], names, source=f"wide {table.source}", **facts
        )
    else:
        who = np.zeros(len(cells), np.int32)
        samples = Samples(None, who, times.values, x[0], y[0], table.source, **facts)
        spare = [place for place in layout.spare if place not in extras.values()]
        if named := _individuals(cells, layout.ids):
            samples.names, samples.who = named
        elif found := find_ids(table, spare, samples):
            column, samples.names, samples.who = found
            notes.append(f"the ids are from column '{table.header[column]}'")
        _sift(samples, cells, extras, timed, options)
    if unit == DEGREES:
        movebank = "location-long" in [
            name.lower().replace("_", "-").replace(".", "-") for name in table.header
        ]
        samples.source = "Movebank" if movebank else "GPS log"
    if others := [pair.label for pair in layout.unused if pair.label]:
        samples.notes.append(f"other positions set aside: {listed(others, 3)}")
    if columns.has_height(table.header):
        samples.notes.append(HEIGHT)
    sort_names(samples)
    return samples


def _extra_columns(header: list[str], layout: Layout, gps: bool) -> dict[str, int]:
    """The columns that qualify a row of a long table."""
    keys = {"part": columns.PARTS}
    if gps:
        keys |= {"visible": ["visible"], "south": ["ns", "n"], "west": ["ew"]}
    found = {role: columns.named(header, names) for role, names in keys.items()}
    extras = {role: places[0] for role, places in found.items() if set(places) & set(layout.spare)}
    if not layout.ids and "part" in extras and columns.key_of(header[extras["part"]]) == "node":
        del extras["part"]  # of a network, not of a skeleton
    return extras


def _untimed_rows(cells: Cells, layout: Layout, timed: np.ndarray) -> list[str]:
    """A few rows without a readable time are set aside, and empty ones without a word."""
    rows, place = np.flatnonzero(~timed), layout.times[0]
    filled = np.zeros(len(rows), bool)
    for column in {place, layout.pairs[0].x, layout.pairs[-1].y}:
        texts = cells.columns[column].take(to_arrow(rows)).cast("string").to_pylist()
        filled |= [bool(text and text.strip() and text != "nan") for text in texts]
    rows = rows[filled]
    if not len(rows):
        return []
    text = " ".join(cells.cell(column, int(rows[0])) for column in sorted(layout.times)).strip()
    where = cells.place(int(rows[0]))
    if len(rows) > max(3, _MOST_UNREADABLE * len(timed)) or not timed.any():
        raise InputError(
            f"{counted(len(rows), 'row')} have no readable time in column "
            f"'{cells.header[place]}', such as '{text[:60]}' in {where}"
        )
    return [f"{counted(len(rows), 'row')} with no readable time set aside ({where}: '{text[:40]}')"]


def _coordinate(
    cells: Cells, pair: columns.Pair, axis: int, timed: np.ndarray, unit: str | None
) -> np.ndarray:
    place, own = (pair.x, pair.y)[axis], pair.units[axis] or unit
    values = cells.numbers(place, timed, degrees=unit == DEGREES)
    if own == unit:
        return values
    if own not in METRES or unit not in METRES:
        raise InputError(f"its column '{cells.header[place]}' is in {own}, but others in {unit}")
    return values * (METRES[own] / METRES[unit])


def _sift(
    samples: Samples,
    cells: Cells,
    extras: dict[str, int],
    kept: np.ndarray,
    options: ReadOptions,
) -> None:
    """Drop the rows of a long table that do not count, and average body parts."""

    def rows_with(role: str, *texts: str) -> np.ndarray:
        labels, codes = cells.labels(extras[role])
        return np.array([label.casefold() in texts for label in labels])[codes]

    def set_aside(rows: np.ndarray, why: str) -> None:
        if count := np.count_nonzero(rows & kept):
            samples.notes.append(f"{counted(count, 'row')} {why} set aside")
            kept[rows] = False

    for role, values in (("south", samples.y), ("west", samples.x)):
        if role in extras:
            rows = rows_with(role, role[0])
            values[rows] = -abs(values[rows])
    if "visible" in extras:
        set_aside(rows_with("visible", "false", "0", "f"), "marked as not visible")
    if samples.names and "" in samples.names:
        nameless = samples.who == samples.names.index("")
        if np.count_nonzero(nameless & kept & np.isfinite(samples.x)) > 0.5 * kept.sum():
            where = cells.place(int(np.argmax(nameless & kept)))
            raise InputError(f"most of its rows have no id, the first in {where}")
        set_aside(nameless, "without an id")
    last = samples.who[len(kept) - 1 - np.argmax(kept[::-1])]
    if (
        samples.names
        and _TOTALS.fullmatch(samples.names[last])
        and (samples.who == last).sum() == 1
    ):
        set_aside(samples.who == last, "of totals")
    if "part" in extras:
        parts, codes = cells.labels(extras["part"])
        if options.bodypart:
            kept &= codes == chosen_part(parts, options.bodypart)
    if not kept.all():
        samples.keep(kept)
    if "part" in extras and not options.bodypart:
        _average_parts(samples)
    elif count := np.count_nonzero(~samples.present):
        samples.notes.append(f"{counted(count, 'row')} without a position")


def _individuals(cells: Cells, candidates: list[int]) -> tuple[list[str], np.ndarray] | None:
    """The first column that is neither empty nor, if there is a choice, a row number."""
    found = None
    for place in candidates:
        names, who = cells.labels(place)
        if any(names) and len(names) < len(who):
            return names, who
        found = found or ((names, who) if any(names) else None)
    return found


def _average_parts(samples: Samples) -> None:
    frames = np.unique(samples.times, return_inverse=True)[1]
    key = frames * len(samples.names or "1") + samples.who
    _, firsts, group = np.unique(key, return_index=True, return_inverse=True)
    seen = samples.present
    counts = np.bincount(group, seen)
    counts[counts == 0] = np.nan
    x, y = (np.bincount(group, np.where(seen, v, 0)) / counts for v in (samples.x, samples.y))
    samples.keep(firsts)
    samples.x, samples.y = x, y
    samples.notes.append("the mean of the body parts")
