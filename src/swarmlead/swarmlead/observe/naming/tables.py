"""A naming as plain data and as CSV files."""

from pathlib import Path
from typing import Any

import numpy as np

from swarmlead.observe.naming.identify import Edge, Naming
from swarmlead.observe.naming.measures import Measures
from swarmlead.recordings.spreadsheet import write_csv

TABLES = ("ranking.csv", "timeline.csv", "influence.csv", "group.csv")


def summary(naming: Naming) -> dict[str, Any]:
    """What `swarmlead identify --json` prints."""
    return {
        "ranking": [{"id": name, "probability": chance} for name, chance in naming.ranking],
        "leaders": list(naming.leaders),
        "reason": naming.reason,
        "timeline": [
            {"from": start, "to": end, "leaders": list(leaders)}
            for start, end, leaders in naming.timeline.spells
        ],
        "why": [explanation._asdict() for explanation in naming.explanations],
        "influence": [edge._asdict() for edge in naming.influence],
        "group": mean_measures(naming.measures),
        "smoothing": list(naming.scales),
        "unit": naming.recording.unit,
        "time_unit": naming.recording.time_unit,
    }


def mean_measures(measures: Measures) -> dict[str, float]:
    known = np.isfinite(measures.speed)
    columns = list(measures._asdict().items())[1:] if known.any() else []
    return {name: float(values[known].mean()) for name, values in columns}


def write_tables(naming: Naming, folder: str | Path) -> list[Path]:
    """Write the ranking, the timeline, the influence edges and the group's measures."""
    paths, named = [Path(folder) / name for name in TABLES], set(naming.leaders)
    ranking = (
        (rank, name, _rounded(chance), int(name in named))
        for rank, (name, chance) in enumerate(naming.ranking, 1)
    )
    write_csv(paths[0], ("rank", "id", "probability", "named"), ranking)

    edges, chances, spells = naming.timeline
    periods = (
        (start, end, row, set(next(s.leaders for s in reversed(spells) if s.start <= start)))
        for start, end, row in zip(edges[:-1].tolist(), edges[1:].tolist(), chances, strict=True)
    )
    timeline = (
        (round(start, 6), round(end, 6), name, _rounded(chance), int(name in leaders))
        for start, end, row, leaders in periods
        for name, chance in zip(naming.ids, row.tolist(), strict=True)
        if np.isfinite(chance)
    )
    write_csv(paths[1], ("from", "to", "id", "probability", "leads"), timeline)

    influence = ((*edge[:2], *map(_rounded, edge[2:])) for edge in naming.influence)
    write_csv(paths[2], Edge._fields, influence)
    measures = np.column_stack(naming.measures)
    group = ((round(t, 6), *map(_rounded, row)) for t, *row in measures.tolist() if row[-1] >= 0)
    write_csv(paths[3], ("t", *Measures._fields[1:]), group)
    return paths


def _rounded(value: float) -> float:
    return float(f"{value:.6g}")
