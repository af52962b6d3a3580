"""Who is near whom.

Agents are served in blocks, one to a lane, and each block sweeps a few runs of candidates. In a
small swarm the one run is everybody. A large swarm is sorted into a grid, so that a block lies
along one row and its candidates are three runs: in that row, the one above and the one below.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from swarmlead.swarm.lanes import WIDTH, gather, inline, inverse_sqrt, splat
from swarmlead.swarm.rules import Neighbour, Values
from swarmlead.swarm.state import HEADING_X, HEADING_Y, RADIUS, Table, X, Y, new_table, stage

GRID_FROM = 200  # agents; below this, sorting costs more than it saves
_CELLS_PER_AGENT = 3
_ROWS, _COLUMNS, _HALO = range(3)
Indices = NDArray[np.uint32]


class Grid(NamedTuple):
    agents: int
    candidates: Table  # the state in the order of `order`
    order: Indices
    cell: Indices  # of each agent
    first: Indices  # where each cell starts in `order`
    shape: NDArray[np.int64]


class Blocks(NamedTuple):
    members: Indices  # (block, lane); a short block repeats its last member
    runs: Indices  # (block, run, start and end)
    used: NDArray[np.int64]


def new_grid(seen: Table, agents: int) -> Grid:
    """Room to sort the agents of `seen`."""
    small = agents < GRID_FROM
    return Grid(
        agents,
        seen if small else new_table(RADIUS + 1, agents),
        np.arange(agents, dtype=np.uint32),
        np.zeros(agents, np.uint32),
        np.zeros(_CELLS_PER_AGENT * agents + 2, np.uint32),
        np.array([1, 1, 0]),
    )


def new_blocks(agents: int) -> Blocks:
    """Room to serve any subset of a swarm."""
    most = agents // WIDTH + math.isqrt(_CELLS_PER_AGENT * agents) + 1
    return Blocks(
        np.zeros((most, WIDTH), np.uint32), np.zeros((most, 3, 2), np.uint32), np.zeros(1, np.int64)
    )


@inline
def _span(seen: Table, row: int, agents: int) -> tuple[float, float]:
    low, high = np.float32(1e15), np.float32(-1e15)
    for agent in range(agents):
        value = seen[row, agent]
        low, high = value if value < low else low, value if value > high else high
    least = max(np.float64(low), -1e15)
    return least, max(min(np.float64(high), 1e15) - least, 0.0)


@inline
def _slot(offset: float, most: float) -> int:
    return int(min(offset, most)) if offset > 0 else 0  # NaN goes to the first


@stage
def sort_into(grid: Grid, seen: Table, reach: float) -> None:
    """Sort agents into cells, so that any two within `reach` lie in adjacent rows."""
    agents, order, cell, first = grid.agents, grid.order, grid.cell, grid.first
    if agents < GRID_FROM:
        first[1] = agents
        return
    reach *= 1.001
    (left, width), (bottom, height) = _span(seen, X, agents), _span(seen, Y, agents)
    # Rows wrap around and columns widen, so strays far away cannot blow up the grid.
    rows = max(3, min(int(height / reach) + 1, int(math.sqrt(_CELLS_PER_AGENT * agents))))
    columns = min(int(4 * width / reach) + 1, _CELLS_PER_AGENT * agents // rows)
    per_x, per_y = min(4 / reach, columns / (width + 1e-9)), 1 / reach
    grid.shape[_ROWS], grid.shape[_COLUMNS] = rows, columns
    grid.shape[_HALO] = math.ceil(reach * per_x)
    for at in range(rows * columns + 2):
        first[at] = 0
    for agent in range(agents):
        row = _slot((seen[Y, agent] - bottom) * per_y, 1e15)
        column = _slot((seen[X, agent] - left) * per_x, columns - 1.0)
        cell[agent] = (row if row < rows else row % rows) * columns + column
        first[cell[agent] + 2] += 1
    for at in range(2, rows * columns + 2):
        first[at] += first[at - 1]
    for agent in range(agents):
        place = first[cell[agent] + 1]
        first[cell[agent] + 1] = place + 1
        order[place] = agent
    for quantity in range(RADIUS + 1):
        for place in range(agents):
            grid.candidates[quantity, place] = seen[quantity, order[place]]


@stage
def form_blocks(blocks: Blocks, grid: Grid, chosen: NDArray[np.bool_]) -> None:
    """Group the chosen agents, and find each group's candidates."""
    rows, columns, halo = grid.shape[_ROWS], grid.shape[_COLUMNS], grid.shape[_HALO]
    members, first, block = blocks.members, grid.first, 0
    for row in range(rows):
        place, end = np.int64(first[row * columns]), first[(row + 1) * columns]
        while place < end:
            filled = 0
            while place < end and filled < WIDTH:
                members[block, filled] = grid.order[place]
                filled += chosen[grid.order[place]]
                place += 1
            if filled == 0:
                break
            for lane in range(filled, WIDTH):
                members[block, lane] = members[block, filled - 1]
            low = max(grid.cell[members[block, 0]] - row * columns - halo, 0)
            high = min(grid.cell[members[block, WIDTH - 1]] - row * columns + halo + 1, columns)
            for run in range(min(rows, 3)):
                origin = (row + run - 1 + rows) % rows * columns
                blocks.runs[block, run, 0] = first[origin + low]
                blocks.runs[block, run, 1] = first[origin + high]
            block += 1
    blocks.used[0] = block


@inline
def sweep(
    fold: Callable[..., Any],
    total: Any,
    constants: Any,
    seen: Table,
    grid: Grid,
    blocks: Blocks,
    block: int,
) -> Any:
    """Apply `total = fold(total, other, constants)` for each of a block's candidates.

    An agent's distance to itself, or to one without a position, is NaN and so fails every test.
    Its squared distance to itself is 0.
    """
    members, others = blocks.members[block], grid.candidates
    x, y = gather(seen, X, members), gather(seen, Y, members)
    for run in range(3):
        for at in range(np.uint64(blocks.runs[block, run, 0]), blocks.runs[block, run, 1]):
            other = _neighbour(others[X, at] - x, others[Y, at] - y, others, at)
            total = fold(total, other, constants)
    return total


@inline
def _neighbour(dx: Values, dy: Values, others: Table, at: int) -> Neighbour:
    squared = dx * dx + dy * dy
    inverse = inverse_sqrt(squared)
    return Neighbour(
        squared * inverse,
        dx * inverse,
        dy * inverse,
        splat(others[HEADING_X, at]),
        splat(others[HEADING_Y, at]),
        splat(others[RADIUS, at]),
        dx,
        dy,
        squared,
    )
