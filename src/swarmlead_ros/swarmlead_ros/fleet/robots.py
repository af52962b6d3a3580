"""The bridge's topics to and from the robots of a roster, real or in Gazebo."""

import itertools
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from swarmlead_ros import wire
from swarmlead_ros.fleet.links import RobotLink
from swarmlead_ros.fleet.roster import Roster
from swarmlead_ros.fleet.supervisor import Supervisor
from swarmlead_ros.node import SwarmNode

_NEWS_SECONDS = 2.0  # between two lines about health, so that a poor link cannot flood the log


class RobotFleet:
    """`stepped` is called after each round of commands."""

    def __init__(
        self,
        node: SwarmNode[Any],
        roster: Roster,
        supervisor: Supervisor,
        rate: float,
        stepped: Callable[[], None],
    ) -> None:
        self.trial, self.names = supervisor.trial, roster.names
        self._supervisor, self._stepped, self._clock = supervisor, stepped, node.get_clock()
        self._simulated = node.get_parameter("use_sim_time").value
        self._ids = np.arange(len(self.names), dtype=np.uint32)
        self._links = [RobotLink(node, robot) for robot in roster.robots]
        supervisor.link_troubles = [link.check() for link in self._links]
        self._to_check = itertools.cycle(range(len(self._links)))
        self._polled_at, self._awaiting = self._now(), False
        self._log, self._told_at = node.get_logger(), time.monotonic()
        self._told: dict[int, str] | None = None
        self._send_state = node.publisher(wire.STATE)
        node.subscribe(wire.COMMANDS, self._on_commands)
        (node.create_timer if self._simulated else node.every)(1 / rate, self._tick)

    @property
    def poses(self) -> wire.Array:
        return self._supervisor.poses

    def troubles(self) -> dict[int, str]:
        return self._supervisor.troubles(self._now())

    def arm(self) -> None:
        self._supervisor.arm(self._now())

    def anchor(self) -> str:
        return self._supervisor.anchor(self._now())

    def halt(self) -> None:
        for link in self._links:
            link.writer.send(0.0, 0.0)

    def attend(self) -> None:
        """Log the fleet's health when it changes."""
        troubles = self.troubles()
        if troubles == self._told or time.monotonic() - self._told_at < _NEWS_SECONDS:
            return
        self._told, self._told_at = troubles, time.monotonic()
        if troubles:
            self._log.warning(f"Standing: {self._supervisor.explain(troubles)}.")
        else:
            how = "" if self.trial.armed or self._simulated else f" Call {wire.ARM} to start."
            self._log.info(f"All {len(self.names)} robots are ready.{how}")

    def _now(self) -> float:
        return self._clock.now().nanoseconds / 1e9 if self._simulated else time.monotonic()

    def _tick(self) -> None:
        supervisor = self._supervisor
        if self._awaiting:
            supervisor.answers.give_up()
            self._drive()
        # A message may have arrived just after the last poll, so that is taken as its time.
        arrival, self._polled_at = self._polled_at, self._now()
        for link, tracker in zip(self._links, supervisor.trackers, strict=True):
            for reader in link.readers:
                for reading in reader.take():
                    tracker.take(reader.source, reading.pose, reading.stamp, arrival)
        stamp = self._clock.now().nanoseconds
        supervisor.survey(stamp, self._polled_at)
        self._send_state(wire.State(stamp, self._ids, supervisor.poses, supervisor.valid))
        self._awaiting = True
        row = next(self._to_check)
        supervisor.link_troubles[row] = self._links[row].check()

    def _on_commands(self, commands: wire.Commands) -> None:
        self._supervisor.answers.receive(*commands)
        if self._awaiting and self._supervisor.answers.complete:
            self._drive()

    def _drive(self) -> None:
        self._awaiting = False
        for row, velocity in self._supervisor.orders(self._now()).items():
            self._links[row].writer.send(*velocity)
        self._stepped()
