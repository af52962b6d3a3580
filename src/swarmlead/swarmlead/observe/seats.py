"""Gives each id a place in fixed arrays, so that memory stays flat however many ids pass by."""

from collections.abc import Hashable

import numpy as np

from swarmlead.errors import InputError

REMEMBERED = 2048
"""At least this many absent agents are remembered: those seen most recently."""


class Seats:
    """Maps ids to seats below `capacity`. A forgotten agent's seat goes to a newcomer."""

    def __init__(self) -> None:
        self._seat_of: dict[Hashable, int] = {}
        self._free: list[int] = []
        self._last_seen = np.empty(0, np.int64)
        self._changes = 0
        self._ids: list[Hashable] = []
        self._seats = np.empty(0, np.int64)

    @property
    def capacity(self) -> int:
        return len(self._last_seen)

    def take(self, ids: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each id's seat, and whether it is new there. The same ids again get the same array."""
        names = ids.tolist()
        if names == self._ids:
            return self._seats, np.zeros(len(names), np.bool_)
        if len(set(names)) < len(names):
            values, counts = np.unique(ids, return_counts=True)
            raise InputError(f"id '{values[counts.argmax()]}' appears twice in one frame")
        seats = np.array([self._seat_of.get(name, -1) for name in names], np.int64)
        fresh = seats < 0
        self._changes += 1
        self._last_seen[seats[~fresh]] = self._changes
        newcomers = np.flatnonzero(fresh).tolist()
        if len(newcomers) > len(self._free):
            self._make_room(len(newcomers), len(names))
        for row in newcomers:
            seats[row] = self._seat_of[names[row]] = self._free.pop()
        self._last_seen[seats] = self._changes
        self._ids, self._seats = names, seats
        return seats, fresh

    def _make_room(self, needed: int, present: int) -> None:
        kept = present + max(present, REMEMBERED)
        if len(self._seat_of) > 2 * kept:
            by_age = sorted(self._seat_of, key=lambda name: self._last_seen[self._seat_of[name]])
            self._free += [self._seat_of.pop(name) for name in by_age[:-kept]]
        else:
            extra = max(needed, self.capacity // 2)
            self._free += range(self.capacity + extra - 1, self.capacity - 1, -1)
            self._last_seen = widened(self._last_seen, self.capacity + extra)


def widened(table: np.ndarray, capacity: int) -> np.ndarray:
    """The table with room for `capacity` seats along its last axis."""
    extra = capacity - table.shape[-1]
    return np.pad(table, [(0, 0)] * (table.ndim - 1) + [(0, extra)]) if extra else table
