"""Open any supported source as a `Recording`."""

import csv
from pathlib import Path
from typing import Any

import numpy as np

from swarmlead.recordings.options import ReadOptions
from swarmlead.recordings.recording import Recording


def load_recording(source: Any, **options: Any) -> Recording:
    """Read a file, several files, an array or a recording."""
    ReadOptions(**options)
    if isinstance(source, Recording):
        return source
    if isinstance(source, np.ndarray):
        return Recording.from_array(source)
    rows: list[dict[str, str]] = []
    for path in [source] if isinstance(source, str | Path) else source:
        with Path(path).open(newline="") as file:
            rows += csv.DictReader(file)
    times, frame = np.unique([float(row["t"]) for row in rows], return_inverse=True)
    ids = sorted({row["id"] for row in rows}, key=lambda name: (len(name), name))
    index = {name: place for place, name in enumerate(ids)}
    positions = np.full((len(times), len(ids), 2), np.nan)
    positions[frame, [index[row["id"]] for row in rows]] = [
        (float(row["x"] or "nan"), float(row["y"] or "nan")) for row in rows
    ]
    return Recording.from_array(positions, times, ids)
