"""Find the header of a text table among titles, remarks, group names and units."""

import itertools
from collections import Counter

from swarmlead.errors import InputError
from swarmlead.recordings.options import ReadOptions
from swarmlead.recordings.recording import listed
from swarmlead.recordings.tables import columns
from swarmlead.recordings.tables.numbers import is_number
from swarmlead.recordings.tables.text import Head, Rows, TextTable
from swarmlead.recordings.units import unit_named


def find_table(head: Head, options: ReadOptions) -> TextTable:
    splits = head.splits
    for separator, rows in splits:
        if (line := _header_line(rows, options)) is not None:
            header, first = _full_header(rows, line)
            source = "TSV" if separator == "\t" else "CSV"
            return TextTable(head, separator, rows, first, header, options.decimal, source)
    if not splits:
        raise InputError("it is in no format that swarmlead reads: it has no columns")
    separator, rows = max(splits, key=lambda split: _regularity(*split))
    width = Counter(map(len, filter(None, rows))).most_common(1)[0][0]
    line = next(place for place, row in enumerate(rows) if len(row) == width)
    if not _is_data(rows[line]):  # the reader will say which columns it lacks
        return TextTable(head, separator, rows, line + 1, rows[line], options.decimal)
    if options.x_column is None:
        raise InputError(
            f"it has no header above '{listed(rows[line], 6)}': add one, or give --time-column, "
            "--id-column, --x-column and --y-column as numbers from 1"
        )
    header = [str(place + 1) for place in range(width)]
    return TextTable(head, separator, rows, line, header, options.decimal)


def _regularity(separator: str, rows: Rows) -> tuple[int, bool]:
    width, count = Counter(map(len, filter(None, rows))).most_common(1)[0]
    return count * (width > 1), separator in ";\t"


def _is_data(row: list[str]) -> bool:
    return any(is_number(cell) or (cell[:1].isdigit() and ":" in cell) for cell in row)


def _header_line(rows: Rows, options: ReadOptions) -> int | None:
    """Of the rows above the data that name positions, the one that names most else."""
    best: tuple[int, int] | None = None
    for line, row in enumerate(rows):
        if best and _is_data(row) and len(row) > 2:
            break
        if score := columns.likeness_to_header(row, options):
            best = max(best or (0, 0), (score, line))
    return best[1] if best else None


def _carried_on(last: str, cell: str) -> str:
    return cell or last


def _full_header(rows: Rows, line: int) -> tuple[list[str], int]:
    """One name for each column, with its group and unit, and the first line of data."""
    header, first = list(rows[line]), line + 1

    def padded(place: int) -> list[str]:
        row = rows[place] if 0 <= place < len(rows) else []
        return (row + [""] * len(header))[: len(header)]

    counts = Counter(header)
    repeated = [place for place, name in enumerate(header) if name and counts[name] > 1]
    below = padded(first)
    for groups in (padded(line - 1), *([] if is_number(below[0]) else [below])) if repeated else ():
        filled = list(itertools.accumulate(groups, _carried_on))
        names = [f"{filled[place]}_{header[place]}" for place in repeated]
        if len(set(names)) == len(names) and all(filled[place] for place in repeated):
            for place, name in zip(repeated, names, strict=True):
                header[place] = name
            first += groups is below
            break
    while first < len(rows) and not _is_data(rows[first]):
        for place, cell in enumerate(padded(first)):
            if not header[place]:
                header[place] = cell
            elif (
                unit_named(cell)
                and cell != header[place]
                and not columns.split_unit(header[place])[1]
            ):
                header[place] += f" ({unit_named(cell)})"
        first += 1
    return [name or above for name, above in zip(header, padded(line - 1), strict=True)], first
