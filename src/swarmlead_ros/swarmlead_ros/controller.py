"""What the two controllers share: they answer each state with commands for their own robots."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from swarmlead.errors import InputError
from swarmlead.lead.control import new_memory
from swarmlead.scenario import Scenario, load_scenario
from swarmlead.swarm.state import Table
from swarmlead_ros import wire
from swarmlead_ros.graph import step_length
from swarmlead_ros.node import SwarmNode

P = TypeVar("P")
Rows = NDArray[np.intp]
WARM_UP_POSES = np.array([[0.0, 0.0, 0.0], [0.3, 0.0, 0.0]])


def load_rally(name: str) -> Scenario:
    scenario = load_scenario(name)
    if scenario.model != "rally":
        raise InputError(f"scenario '{name}' is a {scenario.model}, which takes no controller")
    return scenario


class Controller(SwarmNode[P]):
    def commands(self, poses: wire.Array, rows: Rows, memory: Table) -> wire.Array | None:
        """The commands of these rows, or None while there is no answer to give."""
        raise NotImplementedError

    def drive(self, scenario: Scenario, names: Sequence[str], all_others: bool) -> None:
        """Begin to answer for the robots of these names, or for all others."""
        self._names, self._all_others = names, all_others
        self._named: NDArray[np.uint32] | None = None
        self._ids: bytes | None = None
        self._rows: Rows = np.empty(0, np.intp)
        self._turns = _TurnsUnderWay(scenario)
        self._send = self.publisher(wire.COMMANDS)
        self.subscribe(wire.NAMES, self._on_names)
        self.subscribe(wire.STATE, self._on_state, wire.NEWEST)

    def _on_names(self, names: dict[int, str]) -> None:
        self._named, self._ids = wire.ids_of(names, self._names), None
        if unknown := set(self._names) - set(names.values()):
            self.warn(f"The swarm has no robot called {', '.join(sorted(unknown))}.")

    def _on_state(self, state: wire.State) -> None:
        if self._named is None or not len(state.ids):
            return
        if state.ids.tobytes() != self._ids:
            self._ids = state.ids.tobytes()
            self._rows = np.flatnonzero(np.isin(state.ids, self._named, invert=self._all_others))
            self._turns.forget(len(state.ids))
        state.poses[~state.valid] = np.nan  # unseen by the others, and told to stand
        velocities = self.commands(state.poses, self._rows, self._turns.at(state.stamp))
        if velocities is not None:
            self._send(wire.Commands(state.stamp, state.ids[self._rows], velocities))


class _TurnsUnderWay:
    """The rules' memory. It moves on once a step, however often states come or are repeated."""

    def __init__(self, scenario: Scenario) -> None:
        self._scenario, self._step = scenario, 0
        self.forget(0)

    def forget(self, robots: int) -> None:
        self._robots = robots
        self._before = self._after = new_memory(self._scenario, robots)

    def at(self, stamp: int) -> Table:
        """The memory as this stamp's step began, for a rule to update in place."""
        step = stamp // step_length(self._scenario)
        if step < self._step:
            self.forget(self._robots)
        elif step > self._step:
            self._before = self._after
        self._step, self._after = step, self._before.copy()
        return self._after
