"""The controllers' latest commands, and which controllers are worth waiting for."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


class Answers:
    """A command is as old as the state that it answers, however late it arrives."""

    def __init__(self, robots: int, lifetime: float) -> None:
        self._lifetime = lifetime
        self._velocities = np.zeros((robots, 2))
        self._asked_at = np.full(robots, -np.inf)
        self._questions: dict[int, float] = {}
        self._newest = np.inf
        self.expected = np.ones(robots, np.bool_)

    def ask(self, stamp: int, now: float) -> None:
        """Note that the state with this stamp has gone out."""
        if now < self._newest:  # the clock went back, so nothing held is of this run
            self._asked_at[:], self._questions = -np.inf, {}
        oldest = now - self._lifetime
        self._questions = {key: at for key, at in self._questions.items() if at >= oldest}
        self._questions[stamp] = self._newest = now

    def receive(self, stamp: int, ids: NDArray[np.uint32], velocities: Array) -> None:
        if len(ids) and ids.max() >= len(self.expected):
            known = ids < len(self.expected)
            ids, velocities = ids[known], velocities[known]
        self.expected[ids] = True
        if stamp in self._questions:
            self._velocities[ids], self._asked_at[ids] = velocities, self._questions[stamp]

    @property
    def complete(self) -> bool:
        """Whether every robot still expected to has a command for the newest state."""
        return not (self.expected & (self._asked_at != self._newest)).any()

    def give_up(self) -> None:
        """Wait no more for robots without a command for the newest state, until they get one."""
        self.expected &= self._asked_at == self._newest

    def alive(self, now: float) -> NDArray[np.bool_]:
        return now - self._asked_at <= self._lifetime

    def commands(self, now: float, moving: NDArray[np.bool_]) -> Array:
        """The commands in force for the robots that may move, and zero for the rest."""
        return np.where((moving & self.alive(now))[:, None], self._velocities, 0.0)
