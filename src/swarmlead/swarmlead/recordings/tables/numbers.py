"""Numbers as people and spreadsheets write them: 1,234.5 or 1.234,5 or (12.5)."""

import re
import unicodedata
from collections.abc import Iterable

import numpy as np
import pyarrow as pa

from swarmlead.recordings.arrow import to_numpy

MISSING = ("", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "None", "#N/A", "<NA>", "-", "?")
MARKS = {"point": ".", "comma": ","}
_MISSING = {word.casefold() for word in MISSING} | {"na", "n.a.", "--", ".", "missing", "#nv", "nd"}
_NOT_FINITE = re.compile(r"[-+]?(inf|infinity|∞|nan|nan\(ind\))|#[a-z/0]+[!?]")
_STYLES = {
    mark: re.compile(
        rf"[-+]?(?=[{mark}]?\d)([1-9]\d?\d?([{other} '’]\d{{3}})+|\d*)([{mark}]\d*)?(e[-+]?\d+)?"  # noqa: RUF001
    )
    for mark, other in (".,", ",.")
}
_SIGNED = re.compile(r"\((?P<a>.+)\)|(?P<b>.+)-|(?P<c>[^-]+?)°? ?[sw]|(?P<plus>.+?)(°|°? ?[ne])")
_DASHES = str.maketrans("\u2212\u2013\u2014", "---")


class BadCell(Exception):
    """A cell that cannot be read. The table adds where it is."""

    def __init__(self, text: str, problem: str) -> None:
        self.text, self.problem = text, problem


def readings(text: str, degrees: bool = False) -> dict[str, float]:
    """The cell's value for each decimal mark with which it is a number. NaN for 'no value'."""
    text = unicodedata.normalize("NFKC", text).translate(_DASHES).casefold().strip(" \t\"'")
    if text in _MISSING or _NOT_FINITE.fullmatch(text):
        return dict.fromkeys(_STYLES, np.nan)
    sign = 1
    if (signed := _SIGNED.fullmatch(text)) and (degrees or signed["a"] or signed["b"]):
        text = signed["a"] or signed["b"] or signed["c"] or signed["plus"]
        sign = 1 if signed["plus"] else -1
    return {
        mark: sign * float(re.sub(rf"[^-+\de{mark}]", "", text).replace(",", "."))
        for mark, style in _STYLES.items()
        if style.fullmatch(text)
    }


def is_number(text: str) -> bool:
    return any(value == value for value in readings(text).values())


def is_two_numbers(text: str) -> bool:
    """Whether the decimal mark decides the value, as in 1,234."""
    found = readings(text, degrees=True)
    return len(found) == 2 and abs(found["."] - found[","]) > 0


def evident_mark(cells: Iterable[str]) -> str | None:
    """The decimal mark that most of the first telling cells have."""
    votes: list[str] = []
    for cell in cells:
        if ("." in cell or "," in cell) and len(found := readings(cell, degrees=True)) == 1:
            votes += found
            if len(votes) == 25:
                break
    return max(".,", key=votes.count) if votes else None


def parse(cells: pa.Array, mark: str, degrees: bool) -> np.ndarray:
    """Plain cells are cast at once, and each distinct other one is read in Python."""
    import pyarrow.compute as pc

    plain = pc.match_substring_regex(cells, rf"^-?[0-9]+([{mark}][0-9]+)?([eE][-+]?[0-9]+)?$")
    is_plain = to_numpy(plain.cast(pa.uint8()), np.uint8, 0).astype(bool)
    values = np.empty(len(cells))
    values[is_plain] = to_numpy(pc.replace_substring(cells.filter(plain), ",", ".").cast("float64"))
    others = cells.filter(pc.invert(plain)).dictionary_encode()
    read, stray, doubtful = [], "", ""
    for text in others.dictionary.to_pylist():
        found = readings(text, degrees)
        if not found:
            raise BadCell(text, "is not a number")
        if mark not in found:
            stray = text
        elif is_two_numbers(text):
            doubtful = text
        read.append(found.get(mark, next(iter(found.values()))))
    if stray and doubtful:
        raise BadCell(doubtful, f"is unclear, as '{stray}' has another decimal mark than the rest")
    filled = to_numpy(cells.is_valid().cast(pa.uint8()), np.uint8).astype(bool)
    values[filled & ~is_plain] = np.array(read)[to_numpy(others.indices, np.int32)]
    values[~filled] = np.nan
    return values
