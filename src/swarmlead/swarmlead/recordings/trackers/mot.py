"""MOTChallenge's text files: frame, id, left, top, width, height, confidence, and more."""

import re
from pathlib import Path

import numpy as np

from swarmlead.errors import InputError
from swarmlead.recordings.options import ReadOptions
from swarmlead.recordings.recording import counted
from swarmlead.recordings.samples import Samples, on_video
from swarmlead.recordings.tables.text import Head, Rows, TextTable

_COLUMNS = ["frame", "id", "left", "top", "width", "height", "confidence", "8", "9", "10"]


def read_text(head: Head, separator: str, rows: Rows, options: ReadOptions) -> Samples | None:
    filled = [row[:-1] if not row[-1] else row for row in rows if any(row)]
    if not filled or not all(map(_is_box, filled[:-1] or filled)):
        return None
    width = len(filled[0])
    if width < 9 and head.path.suffix.lower() != ".txt":  # too like any table without a header
        return None
    table = TextTable(head, separator, rows, 0, _COLUMNS[:width])
    cells = table.read(range(min(width, 7)))
    frames, ids, left, top, across, down, *confidence = map(cells.numbers, cells.values)
    if not (ids >= 0).any():
        raise InputError("it holds MOTChallenge detections, which have no ids: track them first")
    numbers, who = np.unique(np.nan_to_num(ids, nan=-1), return_inverse=True)
    names, x, y = [f"{number:.0f}" for number in numbers], left + across / 2, top + down / 2
    samples = Samples(names, who, frames, x, y, fps=_rate(head.path), **on_video("MOTChallenge"))
    samples.notes.append("the centres of the boxes")
    filled_in = np.isfinite(frames)
    kept = filled_in & (ids >= 0)
    if confidence and set(np.unique(confidence[0][filled_in])) == {0, 1}:  # ground truth's flag
        kept &= confidence[0] == 1
    elif confidence and options.min_confidence:
        kept &= ~((confidence[0] >= 0) & (confidence[0] < options.min_confidence))
    if ignored := np.count_nonzero(filled_in & ~kept):
        samples.notes.append(f"{counted(ignored, 'row')} without an id or confidence set aside")
    samples.keep(kept)
    return samples


def _is_box(row: list[str]) -> bool:
    try:
        values = list(map(float, row))
    except ValueError:
        return False
    whole = all(value.is_integer() for value in values[:2])
    return 6 <= len(row) <= len(_COLUMNS) and whole and values[4] >= 0 and values[5] >= 0


def _rate(path: Path) -> float | None:
    """From the seqinfo.ini of the sequence, in whose gt/ the file may lie."""
    for folder in list(path.absolute().parents)[:2]:
        if (info := folder / "seqinfo.ini").is_file():
            found = re.search(rb"(?im)^frameRate\s*=\s*(\d+\.?\d*)", info.read_bytes())
            return float(found[1]) if found else None
    return None
