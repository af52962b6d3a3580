"""The tables that kernels work on: a row for each quantity and a column for each agent."""

import numpy as np
from numpy.typing import NDArray

from swarmlead.jit import kernel
from swarmlead.swarm.angles import cos_sin
from swarmlead.swarm.lanes import WIDTH, load, store

Table = NDArray[np.float32]

X, Y, HEADING_X, HEADING_Y, RADIUS, HEADING = range(6)  # the swarm's state
SPEED, TURN = range(2)  # commands
MAX_SPEED, MAX_TURN, WHEEL_SPEED, HALF_TRACK = range(4)  # limits

stage = kernel(_nrt=False)
"""A kernel that allocates nothing, and so can skip reference counting."""


def new_table(rows: int, agents: int) -> Table:
    """Zeros, padded and aligned to whole lanes."""
    columns = -(-agents // WIDTH) * WIDTH
    size = rows * columns
    spare = np.zeros(size + WIDTH, np.float32)
    skip = -spare.__array_interface__["data"][0] // 4 % WIDTH
    return spare[skip : skip + size].reshape(rows, columns)


def new_state(poses: NDArray[np.floating], radius: float | NDArray[np.floating] = 0.0) -> Table:
    """The state of agents at `poses`, which are rows of x, y and heading."""
    agents, heading = len(poses), poses[:, 2]
    state = new_table(6, agents)
    state[[X, Y], :agents] = poses[:, :2].T
    state[RADIUS, :agents] = radius
    wrapped = (heading + np.pi) % (2 * np.pi) - np.pi
    state[HEADING, :agents] = np.where(abs(heading) < np.pi + 1e-6, heading, wrapped)
    _face(state)
    return state


def poses_of(state: Table, agents: int) -> NDArray[np.float64]:
    """Rows of x, y and heading."""
    return state[[X, Y, HEADING], :agents].T.astype(np.float64)


@stage
def _face(state: Table) -> None:
    for at in range(0, state.shape[1], WIDTH):
        heading_x, heading_y = cos_sin(load(state, HEADING, at))
        store(state, HEADING_X, at, heading_x)
        store(state, HEADING_Y, at, heading_y)
