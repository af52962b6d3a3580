"""What the bridge answers a simulator that waits for it at every step."""

import numpy as np
from numpy.typing import NDArray

from swarmlead.lead.control import safe_commands
from swarmlead_ros.fleet.answers import Answers
from swarmlead_ros.fleet.trial import Trial

Array = NDArray[np.float64]


class Lockstep:
    """Stamps are simulated nanoseconds; `now` is steady seconds, and only bounds the waiting."""

    def __init__(self, trial: Trial, command_timeout: float, start_timeout: float) -> None:
        robots = trial.scenario.agents
        self.trial, self.answers = trial, Answers(robots, lifetime=0.0)
        self.stamp = -1
        self.poses, self.valid = np.full((robots, 3), np.nan), np.zeros(robots, np.bool_)
        self._command_timeout, self._start_timeout = command_timeout, start_timeout
        self._deadline: float | None = None
        safe_commands(trial.scenario, self.poses, np.zeros((robots, 2)))  # compiles
        trial.start()

    def open(
        self,
        stamp: int,
        ids: NDArray[np.uint32],
        poses: Array,
        valid: NDArray[np.bool_],
        now: float,
    ) -> None:
        """Take the simulator's state. A robot without a usable pose keeps its last good one."""
        usable = valid & (ids < len(self.valid)) & (abs(poses) < 1e12).all(1)
        if not usable.all():
            ids, poses = ids[usable], poses[usable]
        self.valid[:] = False
        self.valid[ids], self.poses[ids] = True, poses
        if stamp < self.stamp and not self.trial.held:
            self.trial.start()
        if stamp != self.stamp or self._deadline is None:
            starting = stamp == 0 and self.stamp < 0  # controllers may still be compiling
            self._deadline = now + (self._start_timeout if starting else self._command_timeout)
        self.stamp = stamp
        self.answers.ask(stamp, stamp)
        self.trial.observe(stamp, stamp / 1e9, self.poses, self.valid)

    def answer(self, now: float) -> Array | None:
        """The open step's commands, once: when all are in, or the wait for them is over."""
        if self._deadline is None:
            return None
        if not self.answers.complete:
            if now < self._deadline:
                return None
            self.answers.give_up()
        self._deadline = None
        wanted = self.answers.commands(self.stamp, self.valid & self.trial.armed)
        return safe_commands(self.trial.scenario, self.poses, wanted)

    def troubles(self) -> dict[int, str]:
        unanswered = dict.fromkeys(np.flatnonzero(~self.answers.expected).tolist(), "no controller")
        return unanswered | dict.fromkeys(np.flatnonzero(~self.valid).tolist(), "no pose")
