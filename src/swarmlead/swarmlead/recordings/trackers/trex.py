"""TRex's files, one for each individual, as .npz or CSV."""

import re
from collections.abc import Callable, Collection
from pathlib import Path

import numpy as np

from swarmlead.errors import InputError
from swarmlead.recordings.limits import MOST_SAMPLES, check_size
from swarmlead.recordings.options import ReadOptions
from swarmlead.recordings.recording import listed
from swarmlead.recordings.samples import Samples
from swarmlead.recordings.tables.cells import Table
from swarmlead.recordings.trackers.poses import chosen_part

_POINTS = {
    "wcentroid": "#wcentroid",
    "centroid": "#centroid",
    "pcentroid": "#pcentroid",
    "head": "",
}
_NUMBERED = re.compile(r".*_(?:fish|id)(\d+)")
_CLOCKS = ("frame", "time", "time#centroid", "time#wcentroid")


def is_posture_file(path: Path) -> bool:
    return bool(
        re.search(r"_(posture_|visual_field_|tracklet_images|statistics|memory)", path.name)
    )


def read_npz(path: Path, options: ReadOptions) -> Samples:
    with path.open("rb") as file, np.load(file) as arrays:
        if not _points(arrays.files):
            raise InputError(f"it is not TRex's export of positions: it holds {listed(arrays)}")

        def field(name: str) -> np.ndarray:
            size = arrays.zip.getinfo(f"{name}.npy").file_size
            check_size(size, "bytes in one array", 8 * MOST_SAMPLES)
            return np.asarray(arrays[name], float).ravel()

        return _read(arrays.files, field, path, options)


def read_table(table: Table, path: Path, options: ReadOptions) -> Samples | None:
    places = {re.sub(r" \(.*\)$", "", name): place for place, name in enumerate(table.header)}
    points = _points(places)
    if not points or (
        list(points) == ["head"] and not ("missing" in places and _NUMBERED.match(path.stem))
    ):
        return None
    if "id" in map(str.casefold, places):  # several individuals, joined by the user
        return None
    used = [*_CLOCKS, "missing", *(axis + end for end in points.values() for axis in "XY")]
    used = [name for name in used if name in places]
    cells = table.read([places[name] for name in used])
    return _read(used, lambda name: cells.numbers(places[name]), path, options)


def _points(fields: Collection[str]) -> dict[str, str]:
    return {p: end for p, end in _POINTS.items() if f"X{end}" in fields and f"Y{end}" in fields}


def _read(
    fields: Collection[str], field: Callable[[str], np.ndarray], path: Path, options: ReadOptions
) -> Samples:
    points = _points(fields)
    point = list(points)[chosen_part(list(points), options.bodypart) if options.bodypart else 0]
    x, y = field(f"X{points[point]}"), field(f"Y{points[point]}")
    if "missing" in fields:  # TRex may have filled in a position there
        x = np.where(field("missing") == 0, x, np.nan)
    frames = field("frame") if "frame" in fields else None
    seconds = next((field(name) for name in _CLOCKS[1:] if name in fields), None)
    fps = float(field("frame_rate")[0]) if "frame_rate" in fields else None
    if frames is None:
        if seconds is None:
            raise InputError("it has neither frames nor times: export 'frame' from TRex")
        times, unit = seconds, "s"
    elif seconds is None or options.fps or _keeps_rate(frames, seconds, fps):
        times, unit = frames, "frames"
    else:
        timed = np.isfinite(seconds)  # a missing individual may lack its time too
        times, unit = np.interp(frames, frames[timed], seconds[timed]), "s"
    numbered = _NUMBERED.fullmatch(path.stem)
    names = [f"{field('id')[0]:.0f}"] if "id" in fields else numbered and [numbered[1]]
    length = "px" if "cm_per_pixel" in fields and field("cm_per_pixel")[0] == 1 else "cm"
    who = np.zeros(len(x), np.int32)
    samples = Samples(names, who, times, x, y, "TRex", length, unit, fps, y_down=True)
    samples.notes.append(f"point {point}")
    samples.keep(np.isfinite(times))
    return samples


def _keeps_rate(frames: np.ndarray, seconds: np.ndarray, fps: float | None) -> bool:
    """Whether frames and rate give the times, which have only single precision."""
    timed = np.isfinite(seconds)
    if not fps or not timed.any():
        return not timed.any()
    return bool((abs(frames[timed] - seconds[timed] * fps) < 0.25).all())
