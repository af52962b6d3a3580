"""Write the tidy CSV: `t,id,x,y`, one row for each sample."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
from numpy.typing import ArrayLike

from swarmlead.errors import InputError
from swarmlead.files import atomic_path
from swarmlead.recordings.arrow import text_to_arrow, to_arrow
from swarmlead.recordings.recording import Recording, float_array
from swarmlead.recordings.spreadsheet import safe_text

_ROWS_AT_ONCE = 1 << 18


def write_tidy(path: str | Path, recording: Recording, **extra: ArrayLike) -> None:
    """Write atomically, keeping every digit. An extra column has a value for each sample, or
    the shape (frames, individuals).

    A gap is an absent row. A frame or an individual without any sample gets one row with empty
    x and y, so that the file reads back with the same frames and ids.
    """
    more = [_by_sample(recording, name, values) for name, values in extra.items()]
    frame, who, *numbers = _rows(recording, [*recording.xy.T, *more])
    names = [safe_text(name) for name in recording.ids]
    needs_quotes = not set("".join(names)).isdisjoint(',"\r\n')
    style = "needed" if needs_quotes else "none"
    options = pyarrow.csv.WriteOptions(include_header=False, quoting_style=style)
    ids, times = text_to_arrow(names), to_arrow(recording.times).cast(pa.string())
    header = ["t", "id", "x", "y", *extra]
    with atomic_path(path) as draft, draft.open("wb") as file:
        file.write(",".join(header).encode() + b"\n")
        for first in range(0, len(who), _ROWS_AT_ONCE):
            rows = slice(first, first + _ROWS_AT_ONCE)
            labels = [times.take(to_arrow(frame[rows])), ids.take(to_arrow(who[rows]))]
            cells = [to_arrow(column[rows]) for column in numbers]
            batch = pa.RecordBatch.from_arrays([*labels, *cells], header)
            pyarrow.csv.write_csv(batch, file, options)


def _by_sample(recording: Recording, name: str, values: ArrayLike) -> np.ndarray:
    column, grid = float_array(values, name), (len(recording.times), len(recording.ids))
    if column.shape == grid:
        return column[recording.frame_of_samples(), recording.who]
    if column.shape != recording.who.shape:
        raise InputError(
            f"column {name} has shape {column.shape}, but needs {grid} or {recording.who.shape}"
        )
    return column


def _rows(recording: Recording, numbers: list[np.ndarray]) -> list[np.ndarray]:
    """Each row's frame, individual and numbers, with the rows that have no sample."""
    frame, who = recording.frame_of_samples(), recording.who
    empty = np.flatnonzero(np.diff(recording.starts) == 0)
    unseen = np.flatnonzero(np.bincount(who, minlength=len(recording.ids)) == 0)
    if not (len(empty) + len(unseen) and len(recording.ids) and len(recording.times)):
        return [frame, who, *numbers]
    blank_frames = np.concatenate([np.zeros_like(unseen), empty])
    blank_ids = np.concatenate([unseen, np.zeros_like(empty)])
    places = recording.starts[blank_frames]
    return [
        np.insert(frame, places, blank_frames),
        np.insert(who, places, blank_ids),
        *(np.insert(column, places, np.nan) for column in numbers),
    ]
