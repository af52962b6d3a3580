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
    """Write atomically, keeping every digit. Each extra column has shape (frames, individuals).

    A gap is an absent row. A frame or an individual without any sample gets one row with empty
    x and y, so that the file reads back with the same frames and ids.
    """
    frame, who, xy = _rows(recording)
    grids = {name: float_array(values, name) for name, values in extra.items()}
    shape = len(recording.times), len(recording.ids)
    for name, grid in grids.items():
        if grid.shape != shape:
            raise InputError(f"column {name} has shape {grid.shape}, but needs {shape}")
    names = [safe_text(name) for name in recording.ids]
    needs_quotes = not set("".join(names)).isdisjoint(',"\r\n')
    style = "needed" if needs_quotes else "none"
    options = pyarrow.csv.WriteOptions(include_header=False, quoting_style=style)
    ids, times = text_to_arrow(names), to_arrow(recording.times).cast(pa.string())
    header = ["t", "id", "x", "y", *grids]
    with atomic_path(path) as draft, draft.open("wb") as file:
        file.write(",".join(header).encode() + b"\n")
        for first in range(0, len(who), _ROWS_AT_ONCE):
            rows = slice(first, first + _ROWS_AT_ONCE)
            labels = [times.take(to_arrow(frame[rows])), ids.take(to_arrow(who[rows]))]
            numbers = [*xy[rows].T, *(grid[frame[rows], who[rows]] for grid in grids.values())]
            batch = pa.RecordBatch.from_arrays([*labels, *map(to_arrow, numbers)], header)
            pyarrow.csv.write_csv(batch, file, options)


def _rows(recording: Recording) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    frame, who, xy = recording.frame_of_samples(), recording.who, recording.xy
    empty = np.flatnonzero(np.diff(recording.starts) == 0)
    unseen = np.flatnonzero(np.bincount(who, minlength=len(recording.ids)) == 0)
    if not (len(empty) + len(unseen) and len(recording.ids) and len(recording.times)):
        return frame, who, xy
    blank_frames = np.concatenate([np.zeros_like(unseen), empty])
    blank_ids = np.concatenate([unseen, np.zeros_like(empty)])
    places = recording.starts[blank_frames]
    return (
        np.insert(frame, places, blank_frames),
        np.insert(who, places, blank_ids),
        np.insert(xy, places, np.nan, axis=0),
    )
