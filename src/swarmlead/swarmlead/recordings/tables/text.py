"""Delimited text. Arrow reads it where it is regular, and Python's `csv` where it is not."""

import csv
import functools
import io
import itertools
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.csv

from swarmlead.errors import InputError
from swarmlead.recordings.arrow import text_to_arrow
from swarmlead.recordings.limits import MOST_SAMPLES, check_size
from swarmlead.recordings.tables import numbers
from swarmlead.recordings.tables.cells import Cells
from swarmlead.recordings.tables.slices import read_in_slices

SEPARATORS = ",;\t| "
COMPRESSED = (".gz", ".bz2", ".zst")
_NOT_UTF8 = "it is not UTF-8 text; in a spreadsheet, save it as 'CSV UTF-8'"
_HEAD_LINES = 120
_HEAD_BYTES = (1 << 16, 1 << 20, 1 << 24)
_ROWS_AT_ONCE = 1 << 16
_LABEL = pa.dictionary(pa.int32(), pa.string())
_ISO_TIME = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:[\d:.]+(Z|[-+][\d:]+)?")
Rows = list[list[str]]


def _stream(path: Path) -> pa.NativeFile:
    suffix = path.suffix.lower()
    codec = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd"}.get(suffix)
    return pa.input_stream(path.open("rb") if codec else pa.OSFile(bytes(path)), compression=codec)


class Head:
    """The first lines of a text file."""

    def __init__(self, path: Path) -> None:
        self.path = path
        for size in _HEAD_BYTES:
            with _stream(path) as stream:
                start = stream.read(size)
            lines = start.splitlines(keepends=True)
            if len(start) < size or len(lines) > (_HEAD_LINES if size < 1 << 20 else 12):
                break
        if b"\0" in start:
            raise InputError(f"it is in no format that swarmlead reads, or {_NOT_UTF8}")
        self.lines = (lines if len(start) < size else lines[:-1])[:_HEAD_LINES]
        self._text = [line.decode("utf-8-sig", errors="replace") for line in self.lines]
        if not "".join(self._text).strip():
            raise InputError("it is empty" if len(start) < size else "its first line has no end")

    @functools.cached_property
    def splits(self) -> list[tuple[str, Rows]]:
        """The lines as rows of trimmed cells, for each separator that they hold."""
        found = []
        for separator in SEPARATORS:
            if any(separator in line for line in self._text):
                with suppress(csv.Error):
                    found.append((separator, [_split(line, separator) for line in self._text]))
        return found


def _split(line: str, separator: str) -> list[str]:
    line = line.lstrip("#").strip() if separator == " " else line
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    return [cell.strip() for cell in cells]


def _decimals(cell: str) -> int:
    return len(re.sub(r"^[^.,]*", "", cell))


@dataclass
class TextTable:
    """The data rows of a text file, which begin at line `first` of its head."""

    head: Head
    separator: str
    rows: Rows  # of the head
    first: int
    header: list[str]
    decimal: str | None = None
    source: str = "CSV"

    def read(self, values: Sequence[int], labels: Sequence[int] = ()) -> Cells:
        if self.head.path.suffix.lower() not in COMPRESSED:
            self._check_length()
            self._check_ending()
        as_text = dict.fromkeys(values, pa.string()) | dict.fromkeys(labels, _LABEL)
        columns = None
        if mark := self._likely_mark(values):
            typed = {place: pa.float64() for place in values if self._looks_numeric(place)}
            dated = {place: kind for place in values if (kind := self._iso_type(place))}
            columns = self._by_arrow(as_text | typed | dated | dict.fromkeys(labels, _LABEL), mark)
            if columns and mark == "," and len(typed) < len(values):
                self.decimal = self.decimal or "comma"
        columns = columns or self._by_arrow(as_text, None) or self._by_python(list(as_text))
        cells = Cells(columns, self.header, values, self.decimal, self._place, self.separator, True)
        if not len(cells):
            raise InputError("it has a header but no rows")
        return cells

    def _sample(self, place: int) -> list[str]:
        return [row[place] for row in self.rows[self.first :] if place < len(row)][:40]

    def _looks_numeric(self, place: int) -> bool:
        return all(map(numbers.readings, self._sample(place)[:3]))

    def _iso_type(self, place: int) -> pa.DataType | None:
        found = _ISO_TIME.fullmatch("".join(self._sample(place)[:1]))
        return found and pa.timestamp("ns", "UTC" if found[1] else None)

    def _likely_mark(self, values: Sequence[int]) -> str | None:
        """The decimal mark for a first, quick try. None if the whole file must show it."""
        if self.decimal or self.separator == ",":
            return numbers.MARKS[self.decimal or "point"]
        cells = itertools.chain.from_iterable(map(self._sample, values))
        return numbers.evident_mark(cells) or (None if self.separator == ";" else ".")

    def _check_length(self) -> None:
        """Refuse a file that is far too long without reading it."""
        path = self.head.path
        size = path.stat().st_size
        if size > 8 * MOST_SAMPLES:
            with path.open("rb") as file:
                ends = 0
                for part in range(64):
                    file.seek(part * (size // 64))
                    ends += file.read(1 << 14).count(b"\n")
            if (rows := size * ends / (64 << 14)) > 1.02 * MOST_SAMPLES:
                check_size(round(rows, -6), "rows or so")

    def _check_ending(self) -> None:
        """A last line with no end must be as complete as the first ones, to the last decimal."""
        with self.head.path.open("rb") as file:
            size = file.seek(0, io.SEEK_END)
            file.seek(max(size - 2 * max(map(len, self.head.lines)), 0))
            line = file.read().splitlines(keepends=True)[-1].decode(errors="replace")
        rows = [row for row in self.rows[self.first : -1] if any(row)]
        last = _split(line, self.separator)
        if line[-1] in "\r\n" or not rows or not any(map(numbers.is_number, last)):
            return
        fewer_cells = len(last) < min(map(len, rows))
        fewer_digits = _decimals(last[-1]) < min(_decimals(row[-1]) for row in rows)
        if fewer_cells or (fewer_digits and numbers.is_number(last[-1]) and len(rows) > 30):
            raise InputError(
                f"it is cut off in its last line, '{line[-60:]}'. Delete that line to read the rest"
            )

    @property
    def _start(self) -> int:
        return sum(map(len, self.head.lines[: self.first]))

    def _data(self) -> pa.NativeFile:
        stream = _stream(self.head.path)
        stream.read(self._start)
        return stream

    def _by_arrow(
        self, types: dict[int, pa.DataType], mark: str | None
    ) -> dict[int, pa.ChunkedArray] | None:
        data_rows = [row for row in self.rows[self.first :] if row]
        if not data_rows or len(data_rows[0]) <= max(types):
            return None
        if any(data_rows[0][len(self.header) :]):
            return None
        width = len(data_rows[0])
        longest = max(map(len, self.head.lines))
        block = max(1 << 22, 2560 * longest)
        options = (
            pyarrow.csv.ReadOptions(
                column_names=[str(place) for place in range(width)],
                block_size=min(block, 1 << 28),
                use_threads=False,
            ),
            pyarrow.csv.ParseOptions(delimiter=self.separator, newlines_in_values=mark is None),
            pyarrow.csv.ConvertOptions(
                column_types={str(place): kind for place, kind in types.items()},
                include_columns=[str(place) for place in types],
                null_values=numbers.MISSING,
                decimal_point=mark or ".",
            ),
        )
        if self.separator == " " and any(
            re.search(rb"^ |  ", line) for line in self.head.lines[self.first :]
        ):
            return None
        with suppress(pa.ArrowInvalid):
            if mark and self.head.path.suffix.lower() not in COMPRESSED:
                columns = read_in_slices(
                    self.head.path,
                    self._start,
                    longest,
                    list(types.values()),
                    lambda part: pyarrow.csv.read_csv(part, *options),
                )
            else:
                with self._data() as stream:
                    columns = _within_limit(pyarrow.csv.open_csv(stream, *options)).columns
            return dict(zip(types, columns, strict=True))
        return None

    def _lines(self) -> io.TextIOWrapper:
        return io.TextIOWrapper(self._data(), "utf-8-sig", errors="replace", newline="")

    def _by_python(self, places: list[int]) -> dict[int, pa.ChunkedArray]:
        chunks: dict[int, list[pa.Array]] = {place: [] for place in places}
        rows, count = self._checked_rows(max(places) + 1), 0
        while batch := list(itertools.islice(rows, _ROWS_AT_ONCE)):
            check_size(count := count + len(batch), "rows")
            for place in places:
                texts = [row[place] for row in batch]
                if "\ufffd" in "".join(texts):
                    raise InputError(_NOT_UTF8)
                chunks[place].append(text_to_arrow(texts))
        return {place: pa.chunked_array(parts, pa.string()) for place, parts in chunks.items()}

    def _checked_rows(self, needed: int) -> Iterator[list[str]]:
        """A row for each line that is not empty. That of a remark is blank."""
        width, blank = len(self.header), [""] * needed
        with self._lines() as file:
            lines = (f"{line.strip()}\n" for line in file) if self.separator == " " else file
            reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True)
            for row in filter(None, reader):
                if needed <= len(row) and not "".join(row[width:]).strip():
                    yield row
                elif row[0].startswith("#") or not any(map(numbers.is_number, row)):
                    yield blank
                else:
                    line = self.first + reader.line_num
                    raise InputError(f"line {line:,} has {len(row)} cells, but the header {width}")

    def _place(self, row: int) -> str:
        with self._lines() as file:
            filled = (n for n, line in enumerate(file, self.first + 1) if line.strip("\r\n"))
            return f"line {next(itertools.islice(filled, row, None), row):,}"


def _within_limit(reader: pa.RecordBatchReader) -> pa.Table:
    batches, rows = [], 0
    for batch in reader:
        check_size(rows := rows + len(batch), "rows")
        batches.append(batch)
    return pa.Table.from_batches(batches, reader.schema)
