"""SLEAP's analysis HDF5 and CSV, and its project files."""

import json
from typing import Any

import numpy as np

from swarmlead.errors import InputError
from swarmlead.recordings.limits import MOST_CELLS, check_size
from swarmlead.recordings.options import ReadOptions
from swarmlead.recordings.ordering import sort_names
from swarmlead.recordings.recording import counted
from swarmlead.recordings.samples import Samples, on_video
from swarmlead.recordings.tables.cells import Table
from swarmlead.recordings.trackers.deeplabcut import text_of
from swarmlead.recordings.trackers.poses import mean_of_parts, wanted_parts

_CELLS_AT_ONCE = 8_000_000
_AXES = ("track", "frame", "node", "xy")


def read_analysis(file: Any, options: ReadOptions) -> Samples:
    """Read a few tracks at a time: with many short ones, the array is mostly gaps."""
    tracks = file["tracks"]
    check_size(tracks.size, "numbers", 8 * MOST_CELLS)
    if "dims" in tracks.attrs:
        axes = json.loads(tracks.attrs["dims"])
    elif file.attrs.get("transpose", True) and tracks.shape[1] == 2:
        axes = ["track", "xy", "node", "frame"]
    else:
        axes = ["frame", "node", "xy", "track"]
    count, frames = (tracks.shape[axes.index(axis)] for axis in ("track", "frame"))
    check_size(frames, "frames")
    nodes, notes = wanted_parts([text_of(name) for name in file["node_names"][()]], options)

    def block(data: Any, its_axes: list[str], chosen: slice) -> np.ndarray:
        values = data[tuple(chosen if axis == "track" else slice(None) for axis in its_axes)]
        values = values.transpose([its_axes.index(axis) for axis in _AXES[: values.ndim]])
        return values[:, :, nodes] if options.bodypart else values

    blank = np.full(frames, np.nan)
    found = [(np.zeros(frames, int), np.arange(frames), blank, blank)]
    step = max(_CELLS_AT_ONCE * count // max(tracks.size, 1), 1)
    for first in range(0, count, step):
        chosen, scores = slice(first, first + step), None
        if options.min_confidence and "point_scores" in file:
            scores = block(file["point_scores"], [a for a in axes if a != "xy"], chosen)
        points = block(tracks, axes, chosen)
        x, y = mean_of_parts(points[..., 0], points[..., 1], scores, options)
        who, frame = np.nonzero(np.isfinite(x))
        found.append((who + first, frame, x[who, frame], y[who, frame]))
        check_size(sum(len(part[0]) for part in found))
    who, frame, x, y = map(np.concatenate, zip(*found, strict=True))
    names = [text_of(name) for name in file["track_names"][()]] if "track_names" in file else []
    if len(names) != count and count > 1:
        names = [f"track_{place}" for place in range(count)]
    facts = on_video("SLEAP")
    return Samples(names or None, who, frame.astype(float), x, y, notes=notes, **facts)


def read_table(table: Table, options: ReadOptions) -> Samples | None:
    places = {name.casefold(): place for place, name in enumerate(table.header)}
    parts = [name[:-2] for name in table.header if name.casefold().endswith(".x")]
    if "inst0.track" in places:
        raise InputError("its columns are instances, not tracks: export SLEAP's analysis CSV")
    if not (parts and "track" in places and "frame_idx" in places):
        return None
    nodes, notes = wanted_parts(parts, options)
    axes = ["x", "y", "score"][: 3 if options.min_confidence else 2]
    wanted = [[places[f"{parts[node].casefold()}.{axis}"] for node in nodes] for axis in axes]
    cells = table.read([places["frame_idx"], *np.ravel(wanted).tolist()], [places["track"]])
    x, y, *scores = (np.array([cells.numbers(place) for place in row]).T for row in wanted)
    x, y = mean_of_parts(x, y, scores[0] if scores else None, options)
    samples = _tracked(
        *cells.labels(places["track"]), cells.numbers(places["frame_idx"]), x, y, notes
    )
    sort_names(samples)
    return samples


def read_project(file: Any, options: ReadOptions) -> Samples:
    """A .slp file. Where a person has corrected a prediction, the correction counts."""
    for name in ("instances", "points", "pred_points"):
        check_size(file[name].size, name, MOST_CELLS // 4)
    about, instances, frames = file["metadata"].attrs, file["instances"][()], file["frames"][()]
    if len(np.unique(frames["video"])) > 1:
        raise InputError("it holds several videos: export one as an analysis file from SLEAP")
    described = json.loads(about["json"])
    if len(described["skeletons"]) != 1:
        raise InputError("it must have exactly one skeleton")
    skeleton = described["skeletons"][0]
    order = [node["id"] for node in skeleton.get("nx_graph", skeleton)["nodes"]]
    nodes, notes = wanted_parts([described["nodes"][node]["name"] for node in order], options)
    frame = np.full(len(instances), np.nan)
    for number, first, end in frames[
        ["frame_idx", "instance_id_start", "instance_id_end"]
    ].tolist():
        frame[first:end] = number
    predicted = instances["instance_type"] == 1
    x, y = np.full((2, len(instances)), np.nan)
    for name, rows in (("points", ~predicted), ("pred_points", predicted)):
        places = instances["point_id_start"][rows].astype(int)[:, None] + np.array(nodes)
        if rows.any():
            points = file[name][()][places]
            seen = np.where(points["visible"], points["x"], np.nan)
            scores = points["score"] if name == "pred_points" else None
            x[rows], y[rows] = mean_of_parts(seen, points["y"], scores, options)
    if about["format_id"] < 1.1:  # then a pixel's corner, not its centre, was at 0, 0
        x, y = x - 0.5, y - 0.5
    names = ["", *(json.loads(track)[1] for track in file["tracks_json"][()])]
    who = instances["track"].astype(np.int32) + 1
    key = frame * len(names) + who
    frame[predicted & np.isin(key, key[~predicted])] = np.nan
    return _tracked(names, who, frame, x, y, notes)


def _tracked(
    names: list[str],
    who: np.ndarray,
    frames: np.ndarray,
    x: np.ndarray,
    y: np.ndarray,
    notes: list[str],
) -> Samples:
    """The instances that have a track or, if none has, the one animal."""
    samples = Samples(names, who, frames, x, y, notes=notes, **on_video("SLEAP"))
    kept, tracked = np.isfinite(frames), np.array([bool(name) for name in names])[who]
    if not tracked.any():
        if len(np.unique(frames[kept])) < kept.sum():
            raise InputError("its instances have no tracks: run SLEAP's tracking first")
        samples.names, samples.who, tracked = None, np.zeros_like(who), kept
    if loose := np.count_nonzero(kept & ~tracked & np.isfinite(x)):
        notes.append(f"{counted(loose, 'instance')} without a track set aside")
    samples.keep(kept & tracked)
    return samples
