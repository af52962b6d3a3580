"""The paper's probabilities: in each frame, the members of a cluster share what they bring.

They are kept as masses whose mean in the first frame is 1, and are divided by the sum over the
agents present only when read. So an absent agent keeps its mass and returns with it.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass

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
        for at in range(agents):
            squares += 2 * float(sizes[labels[at]]) + 1
            sizes[labels[at]] += 1
        for row in range(agents):
            if not tally[row, 1]:
                tally[row, 0], tally[row, 1] = prior * sizes[row] * agents, squares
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


@dataclass
class _Folded:
    id: str
    odds: float
    company: np.ndarray | None  # by seat: 1 for those with the agent then, shared out since


class Belief:
    """Masses by seat. Hints leave them alone, and weigh on their own agents when these are read.

    A leader keeps its followers. So "it leads" counts in full while the agent's companions of that
    moment stay with it, and fades with the share of them that has mixed into other clusters.
    """

    def __init__(self) -> None:
        self._mass = np.zeros(0)
        self._folded: list[_Folded] = []

    def share(
        self, capacity: int, seats: np.ndarray, fresh: np.ndarray, labels: np.ndarray
    ) -> None:
        self._mass = widened(self._mass, capacity)
        share(self._mass, seats, fresh, labels, 1.0)
        for hint in self._folded:
            if hint.company is not None:
                hint.company = widened(hint.company, capacity)
                share(hint.company, seats, fresh, labels, 0.0)

    def probabilities(
        self, seats: np.ndarray, labels: np.ndarray, rows: Mapping[str, int]
    ) -> np.ndarray:
        """For the agents present, of whom `rows` locates those with hints."""
        mass = self._mass[seats]
        if self._folded:
            log_odds = np.zeros(len(seats))
            for hint in self._folded:
                if hint.id not in rows:
                    continue
                row, kept = rows[hint.id], 1.0
                if hint.company is not None:
                    company = hint.company[seats]
                    kept = company[labels == labels[row]].sum() / (company.sum() or 1.0)
                log_odds[row] += math.log1p((hint.odds - 1) * kept)
            mass *= np.exp(log_odds - log_odds.max())
        return mass / mass.sum()

    def fold(self, hint: Hint, members: np.ndarray, present: int) -> None:
        """Take a hint on one of `members`, the seats of its cluster."""
        company = np.bincount(members, minlength=len(self._mass)) * 1.0 if hint.leads else None
        self._folded.append(_Folded(hint.id, hint.odds(1 / present), company))

    def unfold(self, name: str) -> None:
        self._folded = [hint for hint in self._folded if hint.id != name]


def check_hint_count(count: int) -> None:
    if count > MAX_HINTS:
        raise InputError(f"{count:,} hints are over the limit of {MAX_HINTS:,}; withdraw some")
