"""idtracker.ai's trajectories: HDF5, pickled NumPy, CSV and Parquet."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from swarmlead.errors import InputError
from swarmlead.recordings.limits import MOST_CELLS, check_size
from swarmlead.recordings.samples import Samples, from_grid, on_video
from swarmlead.recordings.trackers.deeplabcut import text_of

SOURCE = "idtracker.ai"
# In the order in which idtracker.ai itself looks for them in a session.
_STEMS = (
    "trajectories",
    "validated",
    "without_gaps",
    "with_gaps",
    "trajectories_validated",
    "trajectories_wo_gaps",
)
_ENDINGS = (".h5", ".npy", ".pickle", "_csv/trajectories.csv", "_tidy.csv", ".parquet", ".csv")
_TIDY_HEADER = ["frame", "time", "individual", "x", "y", "probability"]


def file_in_session(folder: Path) -> Path | None:
    """The one file to read, as a session holds the same trajectories in several."""
    names = [stem + ending for stem in _STEMS for ending in _ENDINGS]
    paths = [home / name for home in (folder / "trajectories", folder) for name in names]
    return next(filter(Path.is_file, paths), None)


def read_arrays(trajectories: Any, about: Mapping[str, Any]) -> Samples:
    shape: tuple[int, ...] = getattr(trajectories, "shape", ())
    if len(shape) != 3 or shape[2] != 2:
        raise InputError("its trajectories are not an array of (frames, individuals, 2)")
    check_size(trajectories.size, "numbers", MOST_CELLS)
    xy = np.asarray(trajectories[()], float)
    names = _labels(about, shape[1]) or [str(place + 1) for place in range(shape[1])]
    fps = float(about.get("frames_per_second") or 0) or None
    return from_grid(xy[..., 0], xy[..., 1], np.arange(len(xy)), names, fps=fps, **on_video(SOURCE))


def _labels(about: Mapping[str, Any], count: int) -> list[str] | None:
    labels = about.get("identities_labels")
    names = [] if labels is None else list(map(text_of, labels))
    return names if len(set(names)) == len(names) == count else None


def mark_table(samples: Samples, header: list[str], path: Path, about: bytes | None) -> None:
    """If the table is idtracker.ai's, add what its writer leaves out or puts beside it."""
    count = len(samples.names or ())
    wide = [f"{axis}{place + 1}" for place in range(len(header) // 2) for axis in "xy"]
    beside = path.with_name("attributes_tidy.json" if header == _TIDY_HEADER else "attributes.json")
    by_name = path.stem in _STEMS and header in (wide, ["time", *wide])
    if not by_name and header not in (_TIDY_HEADER, ["seconds", *wide]):
        return
    samples.source, samples.unit, samples.y_down = SOURCE, "px", True
    samples.time_unit = samples.time_unit or "s"
    if about or beside.is_file():
        attributes = json.loads(about or beside.read_bytes())
        samples.fps = attributes.get("frames_per_second")
        if (labels := _labels(attributes, count)) and labels != [str(n + 1) for n in range(count)]:
            samples.names = labels
