"""Numbers that clusters keep from frame to frame, through merges and splits."""

import numpy as np

from swarmlead.observe.seats import widened

LONE = -1
"""The cluster number of a noise point. Clusters count from 1."""


class Lineage:
    """A number goes to the cluster that has most of its last members.

    So the larger party to a merge, and the larger part of a split, keeps it. A cluster left without
    one takes back the number that most of its members had before, if that is free.
    """

    def __init__(self) -> None:
        self._numbers = np.zeros((2, 0), np.int64)  # each seat's present and former number
        self._issued = 0

    def number(
        self,
        capacity: int,
        seats: np.ndarray,
        fresh: np.ndarray,
        labels: np.ndarray,
        noise: np.ndarray,
    ) -> np.ndarray:
        """The number of each agent's cluster in this frame."""
        self._numbers = widened(self._numbers, capacity)
        present, former = np.where(fresh, LONE, self._numbers.take(seats, 1))
        sizes = np.bincount(labels[~noise], minlength=len(labels))
        numbers = np.full(len(labels), LONE)
        _claim(numbers, labels, np.where(noise, LONE, present), np.zeros_like(sizes))
        if (numbers[sizes > 0] == LONE).any():
            _claim(numbers, labels, np.where(noise, LONE, former), sizes // 2)
            new = np.flatnonzero((numbers == LONE) & (sizes > 0))
            new = new[np.argsort(-sizes[new], kind="stable")]
            numbers[new] = self._issued + 1 + np.arange(len(new))
            self._issued += len(new)
        now = numbers[labels]
        self._numbers[0, seats] = now
        self._numbers[1, seats] = np.where((now != present) & (present != LONE), present, former)
        return now


def _claim(numbers: np.ndarray, labels: np.ndarray, held: np.ndarray, above: np.ndarray) -> None:
    """Hand out the numbers that members hold: the greatest overlap first, then the oldest."""
    count = len(labels)
    keys = (held * count + labels)[(held != LONE) & (numbers[labels] == LONE)]
    pairs, overlaps = np.unique(keys, return_counts=True)
    order = np.argsort(-overlaps, kind="stable")
    taken = set(numbers[numbers != LONE].tolist())
    for pair, overlap in zip(pairs[order].tolist(), overlaps[order].tolist(), strict=True):
        number, label = divmod(pair, count)
        if number not in taken and numbers[label] == LONE and overlap > above[label]:
            numbers[label] = number
            taken.add(number)
