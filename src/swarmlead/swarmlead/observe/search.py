"""Objectives over a grid of settings, and the two ways to search one."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from swarmlead.settings import Settings, bounded

_PARTICLES, _ITERATIONS, _PULL, _INERTIA = 5, 20, 4.0, 0.99  # the paper's
_FASTEST = 0.2  # of the grid in an iteration; with no limit, such pulls throw particles to its edge

Cell = tuple[int, int]
"""A setting's place in a grid: its min_points, then its eps."""


@dataclass(frozen=True)
class Search(Settings):
    """How to choose a setting.

    The objective "paper" counts right answers. "compact" subtracts those that as many agents,
    picked blindly, would give, so naming everyone scores nothing.
    """

    method: Literal["grid", "pso"] = "grid"
    objective: Literal["paper", "compact"] = "paper"
    seed: int = bounded(0, 0, 2**63)

    def merits(self, outcomes: np.ndarray) -> np.ndarray:
        """What each run adds to each setting's objective. Of equals, the smaller cluster wins."""
        merit = outcomes["right"] - 1e-9 * outcomes["size"]
        return merit - outcomes["chance"] if self.objective == "compact" else merit

    def visit(self, surface: np.ndarray) -> tuple[Cell, list[Cell]]:
        """The best setting found on a surface of summed merits, and those that particles tried."""
        surface = surface.round(10)  # so that the order of a sum breaks no tie
        if self.method == "grid":
            return divmod(int(surface.argmax()), surface.shape[1]), []
        tried = _fly(surface, np.random.default_rng(self.seed))
        return max(tried, key=surface.__getitem__), tried


def _fly(surface: np.ndarray, random: np.random.Generator) -> list[Cell]:
    """Shi and Eberhart's particle swarm. A particle is scored at the nearest setting."""
    top = np.array(surface.shape) - 1.0
    places = random.uniform(0, top, (_PARTICLES, 2))
    speeds, bests, scores = np.zeros_like(places), places.copy(), np.full(_PARTICLES, -np.inf)
    tried: list[Cell] = []
    for _ in range(_ITERATIONS):
        cells = places.round().astype(int)
        tried += [(row, column) for row, column in cells.tolist()]
        found = surface[tuple(cells.T)]
        better = found > scores
        bests[better], scores[better] = places[better], found[better]
        own, shared = _PULL * random.random((2, *places.shape))
        pull = own * (bests - places) + shared * (bests[scores.argmax()] - places)
        speeds = np.clip(_INERTIA * speeds + pull, -_FASTEST * top, _FASTEST * top)
        places = np.clip(places + speeds, 0, top)
    return tried
