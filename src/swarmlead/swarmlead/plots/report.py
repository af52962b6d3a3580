"""A naming as one HTML page that needs no other file and no network."""

import base64
import json
import math
from collections.abc import Mapping
from pathlib import Path
from string import Template
from typing import Any

import numpy as np

from swarmlead.files import write_text
from swarmlead.observe.naming import words
from swarmlead.observe.naming.identify import Naming
from swarmlead.observe.naming.trials import sum_up
from swarmlead.recordings.recording import Recording

_SAMPLES, _FEWEST_SAMPLES, _FRAMES = 300_000, 20_000, 1500  # for playback
_GRAPH_NODES, _GRAPH_EDGES = 14, 28
_CURVE_POINTS = 500


def write_report(namings: Naming | Mapping[str, Naming], path: str | Path, title: str = "") -> None:
    """Write the page for one naming, or for several trials by name."""
    trials = {"": namings} if isinstance(namings, Naming) else namings
    samples = max(_SAMPLES // max(len(trials), 1), _FEWEST_SAMPLES)
    records = sum_up(trials.values()) if len(trials) > 1 else []
    data = {
        "title": title,
        "individuals": [
            [one.id, words.percent(one.probability), one.trials, one.named, one.first]
            for one in records
        ],
        "trials": [_trial(name, naming, samples) for name, naming in trials.items()],
    }
    page, style, script = (
        Path(__file__).with_suffix(suffix).read_text(encoding="utf-8")
        for suffix in (".html", ".css", ".js")
    )
    inert = json.dumps(data, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")
    write_text(path, Template(page).substitute(style=style, script=script, data=inert))


def _trial(name: str, naming: Naming, samples: int) -> dict[str, Any]:
    recording = naming.recording
    about = {"name": name, "headline": words.headline(naming), "read": recording.summary()}
    if naming.reason:
        return about
    edges, chances, spells = naming.timeline
    row = {one: index for index, one in enumerate(naming.ids)}
    every = math.ceil(len(naming.measures.time) / _CURVE_POINTS)
    return about | {
        "ids": naming.ids,
        "ranking": [[row[one], round(p, 3), words.percent(p)] for one, p in naming.ranking],
        "named": len(naming.leaders),
        "why": [
            {"agent": row[one.id], "text": words.why(naming, one), "cues": one.cues}
            for one in naming.explanations
        ],
        "edges": edges.tolist(),
        "chances": _packed(np.nan_to_num(100 * chances, nan=255).round(), "u1"),
        "spells": [[start, end, [row[one] for one in leaders]] for start, end, leaders in spells],
        "graph": _graph(naming, row),
        "group": words.group(naming),
        "measures": {
            key: _packed(values[::every], "<f8")
            for key, values in naming.measures._asdict().items()
        },
        "unit": recording.unit or "units",
        "timeUnit": recording.time_unit or "time units",
        "playback": _playback(recording, samples),
    }


def _playback(recording: Recording, samples: int) -> dict[str, Any]:
    """Evenly spread frames, about a point of their own so that single precision suffices."""
    filled = np.flatnonzero(np.diff(recording.starts))
    count = min(len(filled), _FRAMES, max(samples * len(filled) // len(recording.who), 20))
    frames = filled[np.linspace(0, len(filled) - 1, count).round().astype(int)]
    rows = [np.arange(recording.starts[frame], recording.starts[frame + 1]) for frame in frames]
    xy = recording.xy[np.concatenate(rows)]
    return {
        "times": recording.times[frames].tolist(),
        "starts": np.cumsum([0, *map(len, rows)]).tolist(),
        "who": _packed(recording.who[np.concatenate(rows)], "<u2"),
        "xy": _packed((xy - np.median(xy, axis=0)) * (1, 1 if recording.y_down else -1), "<f4"),
    }


def _graph(naming: Naming, row: Mapping[str, int]) -> dict[str, Any]:
    """The strongest links outward from the likeliest, and how late each agent in them moves."""
    nodes = [one.id for one in naming.explanations[: _GRAPH_NODES // 3]]
    waiting = naming.influence
    while waiting and len(nodes) < _GRAPH_NODES:
        edge = next((edge for edge in waiting if edge.source in nodes), waiting[0])
        nodes += [one for one in edge[:2] if one not in nodes]
        waiting = [edge for edge in waiting if not set(edge[:2]) <= set(nodes)]
    links = [edge for edge in naming.influence if set(edge[:2]) <= set(nodes)]
    links = sorted(links, key=lambda edge: edge.source not in naming.leaders)[:_GRAPH_EDGES]
    nodes = [one for one in nodes if any(one in edge[:2] for edge in links)]
    if not links:
        return {"nodes": [], "links": []}
    ends = [[(one == edge.follower) - (one == edge.source) for one in nodes] for edge in links]
    lags = np.linalg.lstsq(np.array(ends, float), [edge.delay for edge in links], rcond=None)[0]
    return {
        "nodes": [[row[nodes[one]], float(lags[one] - lags.min())] for one in np.argsort(lags)],
        "links": [
            [row[source], row[follower], words.duration(naming, delay), round(correlation, 2)]
            for source, follower, delay, correlation in links
        ],
    }


def _packed(values: np.ndarray, dtype: str) -> str:
    return base64.b64encode(values.astype(dtype).tobytes()).decode()
