"""Small swarms whose leaders and delays are known on paper."""

import numpy as np

from swarmlead import Recording


def wander(random, frames, turn=0.15):
    """Velocities of length 1, as complex numbers."""
    return np.exp(1j * np.cumsum(random.normal(0, turn, frames)))


def pairs(places):
    return np.stack([places.real, places.imag], axis=-1)


def file_of(agents=5, frames=400, delay=4, seed=0):
    """Agent `k` walks agent 0's trail, `k * delay` frames later. Shape (frames, agents, 2)."""
    random = np.random.default_rng(seed)
    trail = np.cumsum(wander(random, frames + agents * delay))
    places = np.column_stack([trail[(agents - k) * delay :][:frames] for k in range(agents)])
    return pairs(places) + random.normal(0, 0.02, (frames, agents, 2))


def relay(terms=(0, 1), agents=6, frames=600, seed=0):
    """Each of `terms` leads for so many frames; the others copy its velocity, 3 or more later."""
    random = np.random.default_rng(seed)
    course = wander(random, len(terms) * frames + 20)
    lags = np.tile(3 + np.arange(agents), (len(terms) * frames, 1))
    lags[np.arange(len(lags)), np.repeat(terms, frames)] = 0
    velocities = course[20 + np.arange(len(lags))[:, None] - lags]
    start = 6 * np.exp(2j * np.pi * np.arange(agents) / agents)
    return pairs(start + np.cumsum(velocities, axis=0)) + random.normal(0, 0.02, (*lags.shape, 2))


def strangers(agents=8, frames=400, seed=0):
    """Nobody heeds anybody."""
    random = np.random.default_rng(seed)
    return pairs(np.column_stack([np.cumsum(wander(random, frames)) for _ in range(agents)]))


def timed(positions, ids=None):
    """Ten frames a second, in metres."""
    times = np.arange(len(positions)) / 10
    return Recording.from_array(positions, times, ids, unit="m", time_unit="s")
