"""The columns of a table as NumPy arrays, whatever type they were stored in."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import pyarrow as pa

from swarmlead.errors import InputError
from swarmlead.recordings.arrow import to_arrow, to_numpy
from swarmlead.recordings.spreadsheet import original_text
from swarmlead.recordings.tables import numbers
from swarmlead.recordings.tables.numbers import BadCell

_EVIDENCE = 100_000  # distinct cells of a column that are searched for its decimal mark


class Table(Protocol):
    header: list[str]
    source: str

    def read(self, values: Sequence[int], labels: Sequence[int] = ()) -> "Cells":
        """Load the columns at these places. Labels stay text, so that 021 stays 021."""


@dataclass
class Cells:
    columns: dict[int, pa.ChunkedArray]
    header: Sequence[str]
    values: Sequence[int]
    decimal: str | None
    place: Callable[[int], str] = lambda row: f"row {row + 1:,}"
    separator: str = ","
    owned: bool = False  # the columns are not a user's, so their memory can be handed on

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())))

    def is_text(self, column: int) -> bool:
        kind = self.columns[column].type
        kind = kind.value_type if pa.types.is_dictionary(kind) else kind
        return "string" in str(kind) or "binary" in str(kind)

    def numbers(
        self, column: int, wanted: np.ndarray | None = None, degrees: bool = False
    ) -> np.ndarray:
        """NaN for an empty cell. Only the rows that are `wanted` must hold numbers."""
        cells = self.columns[column]
        if not self.is_text(column):
            cells = cells if cells.type == pa.float64() else cells.cast("float64", safe=False)
            parts = list(map(to_numpy, cells.chunks))
            is_ours = self.owned and len(parts) == 1 and parts[0].flags.writeable
            return parts[0] if is_ours else np.concatenate([np.empty(0), *parts])
        text = self.text(column)
        rows = np.arange(len(text)) if wanted is None else np.flatnonzero(wanted)
        values = np.full(len(text), np.nan)
        text = text if len(rows) == len(text) else text.take(to_arrow(rows))
        try:
            values[rows] = numbers.parse(text, self._mark(column), degrees)
        except BadCell as bad:
            raise self.fault(column, bad.text, bad.problem) from None
        return values

    def labels(self, column: int) -> tuple[list[str], np.ndarray]:
        """The distinct texts, trimmed, and each row's place among them. '' is an empty cell."""
        cells = self.columns[column]
        if not (pa.types.is_dictionary(cells.type) and self.is_text(column)):
            plain = cells.cast(cells.type.value_type) if hasattr(cells.type, "ordered") else cells
            cells = plain.dictionary_encode()
        chunks = cells.unify_dictionaries().chunks
        if not chunks:
            return [], np.empty(0, np.int32)
        written = chunks[0].dictionary
        texts = (written if written.type == pa.string() else written.cast("string")).to_pylist()
        indices = (
            c.indices if c.indices.type == "int32" else c.indices.cast("int32") for c in chunks
        )
        codes = np.concatenate([to_numpy(part, np.int32, len(texts)) for part in indices])
        texts += [""] * bool(cells.null_count)
        joined = "".join(texts)
        names = texts if joined.isalnum() else list(map(str.strip, texts))
        if "'" in joined or '"' in joined:
            names = [
                original_text(n[1:-1] if t[:2] == ' "' else n)
                for n, t in zip(names, texts, strict=True)
            ]
        if (names is texts or names == texts) and not cells.null_count:
            return names, codes
        places: dict[str, int] = {}
        merged = np.array([places.setdefault(name, len(places)) for name in names], np.int32)
        return list(places), merged[codes]

    def text(self, column: int) -> pa.Array:
        import pyarrow.compute as pc

        return pc.utf8_trim_whitespace(self.columns[column].cast("large_string")).combine_chunks()

    def cell(self, column: int, row: int) -> str:
        return (self.columns[column].slice(row, 1).cast("string")[0].as_py() or "").strip()

    def fault(self, column: int, text: str, problem: str) -> InputError:
        """An error that says where this text first stands."""
        where = self.place(max(self.text(column).index(text).as_py(), 0))
        return InputError(f"{where}, column '{self.header[column]}': '{text[:60]}' {problem}")

    def _distinct(self, column: int) -> Iterator[str]:
        distinct = self.text(column).slice(0, 10 * _EVIDENCE).drop_null().unique()
        for first in range(0, min(len(distinct), _EVIDENCE), 100):
            yield from distinct.slice(first, 100).to_pylist()

    def _mark(self, column: int) -> str:
        """The column's decimal mark: by its own cells, then the others', then the separator."""
        if self.decimal:
            return numbers.MARKS[self.decimal]
        if mark := numbers.evident_mark(self._distinct(column)):
            return mark
        doubtful = next(filter(numbers.is_two_numbers, self._distinct(column)), None)
        if doubtful is None:
            return "."
        for other in filter(self.is_text, self.values):
            if mark := numbers.evident_mark(self._distinct(other)):
                return mark
        if "," in doubtful and self.separator == ";":
            return ","
        whole = any(cell.lstrip("-").isdigit() and cell != "0" for cell in self._distinct(column))
        if "." in doubtful and not (whole and self.separator == ";"):
            return "."
        raise BadCell(doubtful, "has decimals or thousands: give --decimal point or comma")


@dataclass
class ArrowTable:
    """A table whose columns come from Parquet or from memory."""

    header: list[str]
    source: str
    fetch: Callable[[int], pa.ChunkedArray]
    decimal: str | None

    def read(self, values: Sequence[int], labels: Sequence[int] = ()) -> Cells:
        columns = {place: self.fetch(place) for place in (*values, *labels)}
        return Cells(columns, self.header, values, self.decimal)
