"""The paper's probabilities: in each frame, the members of a cluster share what they bring.

They are kept as masses whose mean in the first frame is 1, and are divided by the sum over the
agents present only when read. So an absent agent keeps its mass and returns with it.
"""

from typing import NamedTuple

import numpy as np

from swarmlead.errors import InputError
from swarmlead.jit import kernel
from swarmlead.observe.hints import Hint
from swarmlead.observe.seats import widened

MAX_HINTS = 2000
_TIE = 1 - 1e-9


@kernel
def share(
    mass: np.ndarray, seats: np.ndarray, fresh: np.ndarray, labels: np.ndarray, prior: float
) -> None:
    """Give every agent the mean mass of the known members of its cluster.

    A cluster of newcomers starts as in the first frame: in proportion to its size, times `prior`.
    """
    agents = len(seats)
    tally = np.zeros((agents, 2))  # each cluster's known mass and known members
    newcomers = False
    for at in range(agents):
        label = np.uint32(labels[at])  # unsigned indices need no check for wrapping round
        newcomers |= fresh[at]
        if not fresh[at]:
            tally[label, 0] += mass[np.uint32(seats[at])]
            tally[label, 1] += 1
    if newcomers:
        sizes, squares = np.zeros(agents), 0.0
        for label in labels:
            squares += 2 * sizes[label] + 1
            sizes[label] += 1
        for label in range(agents):
            if not tally[label, 1]:
                tally[label, 0], tally[label, 1] = prior * sizes[label] * agents, squares
    for at in range(agents):
        label = np.uint32(labels[at])
        mass[np.uint32(seats[at])] = tally[label, 0] / tally[label, 1]


@kernel
def heaviest(weights: np.ndarray, labels: np.ndarray) -> int:
    """The label of the cluster that weighs most. Of clusters equal but for rounding, the lowest."""
    totals, best = np.zeros(len(labels)), 0
    for at in range(len(labels)):
        totals[labels[at]] += weights[at]
    for label in range(len(labels)):
        if totals[label] * _TIE > totals[best]:
            best = label
    return best


class _Folded(NamedTuple):
    id: str
    odds: float
    found: np.ndarray  # the agent's mass in every earlier layer when the hint came


class Belief:
    """Masses by seat, with hints folded in by Bayes' rule and removable without trace.

    Sharing is linear, so the mass that a hint adds or removes is followed in a layer of its own.
    Layer 0 holds what motion alone says.
    """

    def __init__(self) -> None:
        self._layers = np.zeros((1, 0))
        self._folded: list[_Folded] = []
        self._weights = np.ones(1)

    def share(
        self, capacity: int, seats: np.ndarray, fresh: np.ndarray, labels: np.ndarray
    ) -> None:
        self._layers = widened(self._layers, capacity)
        for depth, layer in enumerate(self._layers):
            share(layer, seats, fresh, labels, float(depth == 0))

    def probabilities(self, seats: np.ndarray) -> np.ndarray:
        mass = self._layers[0, seats]
        if self._folded:
            mass = np.maximum(np.einsum("l,ls->s", self._weights, self._layers)[seats], 1e-300)
        return mass / mass.sum()

    def fold(self, hint: Hint, members: np.ndarray, present: int) -> None:
        """Weigh a hint on one of `members`, the seats of a cluster, whose masses are equal."""
        layer = np.zeros(self._layers.shape[1])
        layer[members] = 1 / len(members)
        found = self._layers[:, members[0]].copy()
        self._folded.append(_Folded(hint.id, hint.odds(1 / present), found))
        self._layers = np.vstack([self._layers, layer])
        self._weights = _extended(self._weights, self._folded[-1])

    def unfold(self, name: str) -> None:
        """Leave the masses as they would be had the hints on this agent never come."""
        kept = np.array([True, *(folded.id != name for folded in self._folded)])
        if kept.all():
            return
        self._layers = self._layers[kept]
        self._folded = [
            folded._replace(found=folded.found[kept[: len(folded.found)]])
            for folded in self._folded
            if folded.id != name
        ]
        self._weights = np.ones(1)
        for folded in self._folded:
            self._weights = _extended(self._weights, folded)


def _extended(weights: np.ndarray, folded: _Folded) -> np.ndarray:
    weights = np.append(weights, (folded.odds - 1) * max(folded.found @ weights, 0))
    return weights / abs(weights).max()


def check_hint_count(count: int) -> None:
    if count > MAX_HINTS:
        raise InputError(f"{count:,} hints are over the limit of {MAX_HINTS:,}; withdraw some")
