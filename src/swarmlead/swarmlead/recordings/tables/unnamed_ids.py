"""Find the ids in a table that has none by a known name, lest a group be read as one zigzag."""

from collections.abc import Sequence

import numpy as np

from swarmlead.recordings.samples import Samples
from swarmlead.recordings.tables.cells import Table

_ROWS = 2000  # the earliest, by which a column is judged
_AHEAD = 64  # rows within which an individual is looked for again
_MOST_COLUMNS = 12


def find_ids(
    table: Table, spare: Sequence[int], samples: Samples
) -> tuple[int, list[str], np.ndarray] | None:
    """The column that parts rows of the same time, or that makes a zigzag into smooth tracks."""
    rows = np.flatnonzero(samples.present & np.isfinite(samples.times))
    rows = rows[np.argsort(samples.times[rows], kind="stable")[:_ROWS]]
    times, places = samples.times[rows], samples.x[rows] + 1j * samples.y[rows]
    if not spare or len(rows) < 4:
        return None
    steps = abs(np.diff(places))
    crowded = ((np.diff(times) == 0) & (steps > 0)).mean() > 0.2
    nearest = steps.copy()
    for lag in range(2, min(_AHEAD, len(rows))):
        nearest[: 1 - lag] = np.minimum(nearest[: 1 - lag], abs(places[lag:] - places[:-lag]))
    if not crowded and np.median(steps) <= 3 * np.median(nearest):
        return None
    cells = table.read([], spare[:_MOST_COLUMNS])
    for column in cells.columns:
        names, who = cells.labels(column)
        order = np.argsort(who[rows], kind="stable")
        linked = np.diff(who[rows][order]) == 0
        own_steps = abs(np.diff(places[order]))[linked]
        if 2 * len(names) > len(who) or 2 * len(own_steps) < len(rows):
            continue
        parted = not ((np.diff(times[order])[linked] == 0) & (own_steps > 0)).any()
        takes_turns = (np.diff(who[rows]) != 0).mean() > 0.5
        if parted and (crowded or (takes_turns and 3 * np.median(own_steps) < np.median(steps))):
            return column, names, who
    return None
