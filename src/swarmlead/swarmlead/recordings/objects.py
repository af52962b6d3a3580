"""Recordings that are already in memory: arrays, data frames and xarray data sets."""

from typing import Any

import numpy as np
import pyarrow as pa

from swarmlead.errors import InputError
from swarmlead.recordings.limits import MOST_CELLS, check_size
from swarmlead.recordings.options import ReadOptions
from swarmlead.recordings.recording import float_array, listed
from swarmlead.recordings.samples import HEIGHT, Samples, from_grid
from swarmlead.recordings.tables.cells import ArrowTable, Cells, Table
from swarmlead.recordings.tables.read import read_table
from swarmlead.recordings.tables.times import read_times
from swarmlead.recordings.trackers import deeplabcut, sleap
from swarmlead.recordings.trackers.poses import mean_of_parts, wanted_parts
from swarmlead.recordings.units import unit_named


def read_object(source: Any, options: ReadOptions) -> Samples:
    if hasattr(source, "dims"):
        return _read_xarray(source, options)
    if hasattr(source, "iloc") and hasattr(source, "columns"):
        return _read_data_frame(source, options)
    if getattr(getattr(source, "dtype", None), "names", None):
        source = pa.table({name: source[name].tolist() for name in source.dtype.names})
    if isinstance(source, dict) or hasattr(source, "__arrow_c_stream__"):
        try:
            table = pa.table(source)
        except (TypeError, ValueError) as error:
            raise InputError(f"it is not a table of columns: {error}") from None
        held = ArrowTable(table.column_names, "table", table.column, options.decimal)
        return read_any_table(held, options)
    return read_array(source)


def read_any_table(table: Table, options: ReadOptions) -> Samples:
    by_name = options.x_column is not None
    return (None if by_name else sleap.read_table(table, options)) or read_table(table, options)


def read_array(positions: Any) -> Samples:
    check_size(getattr(positions, "size", 0), "numbers", MOST_CELLS)
    xy = float_array(positions, "a recording that is no file or table")
    if xy.ndim != 3 or xy.shape[2] not in (2, 3):
        raise InputError(f"positions have shape {xy.shape}, but need (frames, individuals, 2)")
    names, frames = list(map(str, range(xy.shape[1]))), np.arange(len(xy))
    facts = {"source": "array", "time_unit": "frames", "notes": [HEIGHT] * (xy.shape[2] == 3)}
    return from_grid(xy[..., 0], xy[..., 1], frames, names, **facts)


def _read_data_frame(frame: Any, options: ReadOptions) -> Samples:
    if {"bodyparts", "coords"} <= set(frame.columns.names):
        values, frames = float_array(frame, "its cells"), float_array(frame.index, "its index")
        keys = [key if "scorer" in frame.columns.names else ("", *key) for key in frame.columns]
        return deeplabcut.read_columns(keys, lambda place: values[:, place], frames, options)
    header = [
        "_".join(filter(None, map(str, name))) if isinstance(name, tuple) else str(name)
        for name in frame.columns
    ]
    series = [frame.iloc[:, place] for place in range(len(header))]
    for level, name in enumerate(frame.index.names):
        index = frame.index.get_level_values(level)
        if name is None and index.dtype.kind in "fmM":
            name = "time"
        if name is not None and str(name) not in header:
            header, series = [*header, str(name)], [*series, index]

    def fetch(place: int) -> pa.ChunkedArray:
        cells = series[place]
        if getattr(cells.dtype, "tz", None):  # Arrow gets at these in a way that pandas is ending
            cells = cells.array.tz_convert(None).to_numpy()
        try:
            column = pa.array(cells, from_pandas=True)
        except (TypeError, ValueError):  # of mixed types
            column = pa.array(cells.astype("string"), from_pandas=True)
        return column if isinstance(column, pa.ChunkedArray) else pa.chunked_array([column])

    return read_any_table(ArrowTable(header, "data frame", fetch, options.decimal), options)


def _read_xarray(data: Any, options: ReadOptions) -> Samples:
    """The `movement` package names its dimensions in the plural or, lately, the singular."""
    is_set = hasattr(data, "data_vars")
    if is_set and "position" not in data:
        raise InputError(f"the data set has no 'position', only {listed(data.data_vars)}")
    axes = ["time", "individual", "keypoint", "space"]

    def arranged(array: Any, wanted: list[str]) -> Any:
        array = array.rename(
            {f"{a}s": a for a in wanted if f"{a}s" in (*array.dims, *array.coords)}
        )
        if not {"time"} <= set(array.dims) <= set(wanted):
            raise InputError(
                f"its dimensions are {listed(array.dims)}, but must be {listed(wanted)}"
            )
        return array.expand_dims([a for a in wanted if a not in array.dims]).transpose(*wanted)

    position = arranged(data["position"] if is_set else data, axes)
    space = [str(axis).lower() for axis in position["space"].values]
    if len(space) not in (2, 3):
        raise InputError("its dimension 'space' must hold x and y")
    parts, notes = wanted_parts(list(map(str, position["keypoint"].values)), options)
    notes = notes * ("keypoint" in position.coords) + [HEIGHT] * (len(space) == 3)
    places = [space.index(axis) for axis in "xy"] if {"x", "y"} <= set(space) else [0, 1]
    x, y = (float_array(position.values[..., p], "positions")[..., parts] for p in places)
    confidence = None
    if options.min_confidence and is_set and "confidence" in data:
        confidence = arranged(data["confidence"], axes[:3]).broadcast_like(position[..., 0])
        confidence = confidence.transpose(*axes[:3]).values[..., parts]
    about = data.attrs | position.attrs
    clock = Cells({0: pa.chunked_array([position["time"].values])}, ["t"], [0], None)
    times = read_times(clock, [0], options, gps=False)
    unit = unit_named(about.get("space_unit"))
    return from_grid(
        *mean_of_parts(x, y, confidence, options),
        times.values,
        list(map(str, position["individual"].values)),
        source="xarray",
        unit=unit
        or (
            "px" if "source_software" in about and len(space) == 2 and "log" not in about else None
        ),
        time_unit=unit_named(about.get("time_unit")) or times.unit,
        fps=about.get("fps"),
        clock=times.clock,
        y_down="source_software" in about and len(space) == 2,
        notes=notes,
    )
