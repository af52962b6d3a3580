"""Position noise that depends on the seed and the step alone."""

import functools

import numpy as np

from swarmlead.swarm.lanes import WIDEST, WIDTH, inline, load, store
from swarmlead.swarm.state import Table, X, Y, stage

_POOL_BITS = 16


@functools.cache
def normal_pool() -> Table:
    """Standard normal draws. Reading them at hashed offsets costs far less than drawing anew."""
    draws = np.random.default_rng(0).standard_normal((1, 2**_POOL_BITS + WIDEST))
    return ((draws - draws.mean()) / draws.std()).astype(np.float32)


@inline
def _mix(key: np.uint64) -> np.uint64:
    """SplitMix64."""
    key = key + np.uint64(0x9E3779B97F4A7C15)
    key = (key ^ (key >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    key = (key ^ (key >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return key ^ (key >> np.uint64(31))


@stage
def sense(state: Table, seen: Table, noise: float, pool: Table, seed: int, step: int) -> None:
    """Copy the state to `seen`, with Gaussian noise on each coordinate."""
    key = _mix(_mix(np.uint64(seed)) + np.uint64(step))
    for row in range(state.shape[0]):
        for at in range(0, state.shape[1], WIDTH):
            value = load(state, row, at)
            if row in (X, Y):
                key = key if at % WIDEST else _mix(key)  # the same draws at any width
                first = np.int64(key >> np.uint64(64 - _POOL_BITS))
                value = value + noise * load(pool, 0, first + at % WIDEST)
            store(seen, row, at, value)
