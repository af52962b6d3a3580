"""Two searches over weights. `ask` gives candidates, and `tell` takes their costs."""

import numpy as np
from numpy.typing import NDArray

from swarmlead.imports import without

Array = NDArray[np.float64]


class PaperEvolution:
    """The best third stay, and mutated copies of them, drawn with replacement, fill the rest."""

    def __init__(self, size: int, start: Array | None, population: int, step: float, seed: int):
        self._random, self.step = np.random.default_rng(seed), step
        self._population = self._random.normal(size=(population, size))
        if start is not None:
            self._population = start + step * self._population
            self._population[0] = start

    @property
    def favourite(self) -> Array:
        return self._population[0]

    def ask(self) -> Array:
        return self._population

    def tell(self, costs: list[float]) -> None:
        population = len(self._population)
        parents = self._population[np.argsort(costs, kind="stable")[: population // 3]]
        copies = parents[self._random.integers(len(parents), size=population - len(parents))]
        mutants = copies + self._random.normal(0, self.step, copies.shape)
        self._population = np.vstack([parents, mutants])


class CovarianceAdaptation:
    """CMA-ES. Its favourite is the mean of its distribution, which averages out lucky episodes."""

    def __init__(self, size: int, start: Array | None, population: int, step: float, seed: int):
        with without("matplotlib", "scipy.stats"):  # a quarter of a usual training's time
            import cma

        random = np.random.default_rng(seed)
        options = {
            "popsize": population,
            "randn": lambda *shape: random.standard_normal(shape),
            "seed": np.nan,  # leaves NumPy's global generator alone
            "signals_filename": "",
            "verbose": -9,
        }
        self._search = cma.CMAEvolutionStrategy(
            np.zeros(size) if start is None else start, step, options
        )
        self._asked: list[Array] = []

    @property
    def favourite(self) -> Array:
        return np.array(self._search.mean)

    @property
    def step(self) -> float:
        return float(self._search.sigma)

    def ask(self) -> Array:
        self._asked = self._search.ask()
        return np.array(self._asked)

    def tell(self, costs: list[float]) -> None:
        self._search.tell(self._asked, list(costs))


Search = PaperEvolution | CovarianceAdaptation
SEARCHES: dict[str, type[Search]] = {"ga": PaperEvolution, "cma": CovarianceAdaptation}
