"""OptiTrack Motive's CSV export, in which y is up."""

import numpy as np

from swarmlead.errors import InputError
from swarmlead.recordings.options import ReadOptions
from swarmlead.recordings.samples import Samples, from_grid
from swarmlead.recordings.tables.text import Head, Rows, TextTable
from swarmlead.recordings.units import unit_named

_KINDS = {"rigid body": "rigid bodies", "bone": "the root of each skeleton", "marker": "markers"}


def read_text(head: Head, separator: str, rows: Rows, options: ReadOptions) -> Samples | None:
    start = next((n for n, row in enumerate(rows[:5]) if _starts(row, "format version")), None)
    if start is None:
        return None
    about = dict(zip(map(str.casefold, rows[start][::2]), rows[start][1::2], strict=False))
    last = next((n for n, row in enumerate(rows[:16]) if _starts(row, "frame")), None)
    above = [row for row in rows[start + 1 : last] if any(row)]
    if last is None or len(above) < 3:
        raise InputError("its OptiTrack header is cut off")
    kind, bodies = _bodies(above[0], above[1], above[-1], rows[last])
    across, along = (
        (given or usual).upper()
        for given, usual in ((options.x_column, "X"), (options.y_column, "Z"))
    )
    if across == along or not {across, along} < set("XYZ"):
        raise InputError("for an OptiTrack file, --x-column and --y-column take two of X, Y and Z")
    table = TextTable(head, separator, rows, last + 1, rows[last], options.decimal)
    cells = table.read([0, 1, *(place for axes in bodies.values() for place in axes.values())])
    by_frame = bool(options.fps)
    times = cells.numbers(0 if by_frame else 1)
    timed = np.isfinite(times)
    grid = {a: np.array([cells.numbers(b[a])[timed] for b in bodies.values()]).T for a in "XYZ"}
    grid[across][(grid["X"] == 0) & (grid["Y"] == 0) & (grid["Z"] == 0)] = np.nan  # not yet seen
    (up,) = set("XYZ") - {across, along}
    notes = [_KINDS[kind], f"x is {across} and y is {along}, with the height {up} set aside"]
    exported = about.get("total exported frames", "")
    if exported.isdecimal() and timed.sum() < int(exported):
        notes.append(f"it is cut off, as its header promises {int(exported):,} frames")
    return from_grid(
        grid[across],
        grid[along],
        times[timed],
        list(bodies),
        source="OptiTrack Motive",
        unit=unit_named(about.get("length units")),
        time_unit="frames" if by_frame else "s",
        y_down=across + along not in "XYZX",  # the axes are right-handed
        notes=notes,
    )


def _starts(row: list[str], text: str) -> bool:
    return len(row) > 1 and row[0].casefold() == text


def _bodies(
    kinds: list[str], names: list[str], quantities: list[str], axes: list[str]
) -> tuple[str, dict[str, dict[str, int]]]:
    """The first kind of thing that the file has, and the position columns of each one."""
    for wanted in _KINDS:
        bodies: dict[str, dict[str, int]] = {}
        for place, cell in enumerate(zip(kinds, names, quantities, axes, strict=False)):
            kind, name, quantity, axis = cell
            if kind.casefold() != wanted or quantity.casefold() != "position":
                continue
            name = name.partition(":")[0] if wanted == "bone" else name
            if wanted != "bone" and axis.upper() in bodies.get(name, {}):
                raise InputError(f"two of its {_KINDS[wanted]} are called '{name}'")
            bodies.setdefault(name, {}).setdefault(axis.upper(), place)
        labelled = {name: b for name, b in bodies.items() if not name.startswith("Unlabeled")}
        if bodies:
            return wanted, labelled or bodies
    raise InputError("it has no positions of rigid bodies, skeletons or markers")
