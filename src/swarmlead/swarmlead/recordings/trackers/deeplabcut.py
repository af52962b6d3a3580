"""DeepLabCut's predictions: CSV, HDF5 in both of pandas' layouts, or the data frame."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from swarmlead.errors import InputError
from swarmlead.recordings.limits import MOST_CELLS, check_size
from swarmlead.recordings.options import ReadOptions
from swarmlead.recordings.samples import HEIGHT, Samples, from_grid, on_video
from swarmlead.recordings.tables.text import Head, Rows, TextTable
from swarmlead.recordings.trackers.poses import mean_of_parts, wanted_parts
from swarmlead.recordings.unpickle import unpickle

_LEVELS = ("scorer", "individuals", "bodyparts", "coords")
_LANDMARKS = "single"  # the "individual" that owns a project's unique body parts
Key = Sequence[str]  # scorer, individual (if several), body part, coordinate


def read_text(head: Head, separator: str, rows: Rows, options: ReadOptions) -> Samples | None:
    lines = {row[0].casefold(): line for line, row in enumerate(rows[:12]) if row}
    if "bodyparts" not in lines or "coords" not in lines:
        return None
    levels = [rows[lines[level]] for level in _LEVELS[1:] if level in lines]
    keys = [("", *key) for key in zip(*levels, strict=False)]
    header = [" ".join(key).strip() for key in keys]
    table = TextTable(head, separator, rows, lines["coords"] + 1, header, options.decimal)
    cells = table.read([place for place, key in enumerate(keys) if key[-1]])
    if any("labeled-data" in row[0] for row in rows if row):
        raise InputError("it holds DeepLabCut's training labels, not the tracks of a video")
    frames = cells.numbers(0)
    timed = np.isfinite(frames)
    return read_columns(
        keys[1:], lambda place: cells.numbers(place + 1)[timed], frames[timed], options
    )


def read_hdf5(group: Any, options: ReadOptions) -> Samples:
    """From the group in which pandas has stored a data frame."""
    keys: list[Key] = []
    blocks = []
    if "table" in group:
        table = group["table"]
        check_size(len(table) * table.dtype.itemsize / 8, "numbers", MOST_CELLS)
        frames = table["index"]
        for name in table.dtype.names[1:]:
            keys += unpickle(bytes(table.attrs[f"{name}_kind"]))
            blocks += list(table[name].reshape(len(frames), -1).T)
    else:
        frames = None
        for block in range(group.attrs["nblocks"]):
            items, values = f"block{block}_items", group[f"block{block}_values"]
            check_size(values.size, "numbers", MOST_CELLS)
            levels = [
                group[f"{items}_level{level}"][()][group[f"{items}_label{level}"][()]]
                for level in range(group.attrs.get(f"{items}_nlevels", 0))
            ]
            keys += zip(*(map(text_of, level) for level in levels), strict=True)
            blocks += list(values[()].T)
        frames = group["axis1"][()] if "axis1" in group else np.array([""])
    if not keys or any(isinstance(key, str) or len(key) not in (3, 4) for key in keys):
        raise InputError("it holds a pandas table that is not DeepLabCut's: save it as Parquet")
    if frames.dtype.kind not in "iuf":
        raise InputError("it holds DeepLabCut's training labels, not the tracks of a video")
    return read_columns(keys, blocks.__getitem__, frames, options)


def text_of(name: object) -> str:
    """A name from an HDF5 file."""
    return name.decode(errors="backslashreplace") if isinstance(name, bytes) else str(name)


def read_columns(
    keys: Sequence[Key],
    column: Callable[[int], np.ndarray],
    frames: np.ndarray,
    options: ReadOptions,
) -> Samples:
    places = {
        (str(key[1]) if len(key) == 4 else "", str(key[-2]), str(key[-1]).casefold()): place
        for place, key in enumerate(keys)
    }
    owners = list(dict.fromkeys(owner for owner, _, axis in places if axis == "x"))
    names = [owner for owner in owners if owner != _LANDMARKS] or owners
    parts = list(dict.fromkeys(part for owner, part, _ in places if owner in names and part))
    wanted, notes = wanted_parts(parts, options)
    notes += ["unique body parts set aside"] * (names != owners)
    flat = not any(axis == "z" for _, _, axis in places)

    def grid(name: str, axis: str) -> np.ndarray:
        found = (places.get((name, parts[part], axis)) for part in wanted)
        nothing = np.full(len(frames), np.nan)
        return np.array([nothing if place is None else column(place) for place in found], float).T

    means = []
    for name in names:
        x, y, likelihood = (grid(name, axis) for axis in ("x", "y", "likelihood"))
        x[(x == y) & ((x == 0) | (x == -1)) & ~(likelihood > 0)] = np.nan  # its marks for "unseen"
        means.append(mean_of_parts(x, y, likelihood, options))
    x, y = np.transpose(means, (1, 2, 0))
    facts = on_video("DeepLabCut") | ({} if flat else {"unit": None})
    notes += [HEIGHT] * (not flat)
    return from_grid(x, y, frames, None if names == [""] else names, notes=notes, **facts)
