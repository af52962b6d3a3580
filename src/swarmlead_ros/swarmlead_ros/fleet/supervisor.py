"""Decides what each robot of a roster is told, and whether the fleet may be armed."""

import math
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from swarmlead.errors import InputError
from swarmlead.lead.control import safe_commands
from swarmlead.lead.physics import radius_of
from swarmlead_ros.fleet import tracking
from swarmlead_ros.fleet.answers import Answers
from swarmlead_ros.fleet.obedience import Obedience
from swarmlead_ros.fleet.roster import Roster, misplaced
from swarmlead_ros.fleet.stream import STALE_SECONDS
from swarmlead_ros.fleet.trial import Trial

Array = NDArray[np.float64]

NO_CONTROLLER = "no controller answers"
_BODY_MARGIN = 0.02
_REPEAT_SECONDS = 0.065  # a watchdog sits through a lost command
_ADVICE = {
    tracking.UNANCHORED: "put the robots on their start poses and call fleet/anchor",
    tracking.DRIFTED: "put the robots on their start poses and call fleet/anchor",
    tracking.UNLOCATED: "give AMCL its initial pose",
    NO_CONTROLLER: "it may be compiling, or the machine is too busy",
}


class Supervisor:
    """Each tick: feed `trackers`, `survey`, let `answers` fill, and send what `orders` gives.

    Only `real` robots can drive without their pose following, so only they are watched for it.
    """

    def __init__(self, roster: Roster, arrival_percent: float | None, real: bool = True) -> None:
        self._real = real
        self._obedience: dict[int, Obedience] = {}
        self._roster, self._scenario = roster, roster.load_scenario()
        robots, bodies = len(roster.robots), [robot.body for robot in roster.robots]
        goal = (roster.goal.x, roster.goal.y)
        self.trial = Trial(self._scenario, roster.leaders, goal, arrival_percent)
        self.trackers = [tracking.tracker_for(robot, roster) for robot in roster.robots]
        self.answers = Answers(robots, STALE_SECONDS)
        self.link_troubles: list[str | None] = [None] * robots
        self.poses, self.valid = roster.start_poses, np.zeros(robots, np.bool_)
        least = radius_of(self._scenario) * self._scenario.scale.metres
        self._radii = np.maximum(roster.radii + _BODY_MARGIN, least)
        self._limits = np.array([(m.max_speed, m.max_turn, m.safe_speed, m.track) for m in bodies])
        self._surveyed_at = -math.inf
        self._sent, self._sent_at = np.zeros((robots, 2)), np.full(robots, -np.inf)
        self._sent_for = np.full(robots, -np.inf)  # the time of the pose behind each command
        self._filter(self._sent, 0.0)  # compiles

    def survey(self, stamp: int, now: float) -> None:
        """Bring `poses` and `valid` up to date, as the state with this stamp."""
        if now < self._surveyed_at:  # a simulation was reset
            self.trial.stop()
        self._surveyed_at = now
        if not self.trial.armed:
            self._obedience = {}
            for tracker in self.trackers:
                tracker.rest()
        self.poses = np.array([tracker.pose for tracker in self.trackers])
        self.valid = np.array([not self._trouble(row, now) for row in range(len(self.poses))])
        self.answers.ask(stamp, now)
        doubts = self._allowances(now) + _BODY_MARGIN
        self.trial.observe(stamp, now, self.poses, self.valid, doubts)

    def orders(self, now: float) -> dict[int, list[float]]:
        """The speed and turn rate of each robot that has a new pose, must stop, or is due one."""
        seen_at = np.array([tracker.stream.good_at for tracker in self.trackers])
        fresh = now - seen_at <= STALE_SECONDS  # in case the bridge itself has stalled
        commands = self.answers.commands(now, self.valid & fresh & self.trial.armed)
        if commands.any():
            commands = self._filter(commands, now)
        due = abs(now - self._sent_at) >= _REPEAT_SECONDS
        due |= (seen_at != self._sent_for) & self.trial.armed
        due |= self._sent.any(1) & ~commands.any(1)
        self._sent[due], self._sent_at[due], self._sent_for[due] = commands[due], now, seen_at[due]
        orders = dict(zip(np.flatnonzero(due).tolist(), commands[due].tolist(), strict=True))
        for row, (speed, _) in orders.items():
            if row in self._obedience:
                self._obedience[row].note(self.trackers[row].pose, speed, now)
        return orders

    def troubles(self, now: float) -> dict[int, str]:
        causes = (
            self._trouble(row, now) or (None if answered else NO_CONTROLLER)
            for row, answered in enumerate(self.answers.alive(now))
        )
        return {row: cause for row, cause in enumerate(causes) if cause}

    def arm(self, now: float) -> None:
        """Begin a trial, or say what is in the way."""
        poses = np.array([tracker.pose for tracker in self.trackers])
        if troubles := self.troubles(now):
            raise InputError(self.explain(troubles))
        if causes := misplaced(self._roster, self._scenario, poses):
            raise InputError("; ".join(causes[:5]))
        if self.trial.has_arrived(poses):
            raise InputError(
                "the followers are at the goal already; send another to goal_pose or, if you "
                "have carried them back, call fleet/anchor"
            )
        self.trial.start()
        for row, robot in enumerate(self._roster.robots if self._real else ()):
            self._obedience[row] = Obedience(self.trackers[row].pose, robot.pose == "mocap")

    def anchor(self, now: float) -> str:
        """Take every robot on odometry to be at its start pose."""
        if self.trial.armed:
            raise InputError("the fleet is armed; call fleet/stop first")
        anchored = {
            name: tracker.anchor(now)
            for name, tracker in zip(self._roster.names, self.trackers, strict=True)
            if isinstance(tracker, tracking.Odometry)
        }
        if unheard := [name for name, done in anchored.items() if not done]:
            raise InputError(f"no usable odometry from {', '.join(unheard)}; call again with it")
        return f"Anchored {len(anchored)} robots on odometry to their start poses."

    def _trouble(self, row: int, now: float) -> str | None:
        watched = self._obedience.get(row) if self.trial.armed else None
        disobeys = watched.trouble if watched else None
        return self.trackers[row].trouble(now) or self.link_troubles[row] or disobeys

    def _allowances(self, now: float) -> Array:
        return np.array([tracker.allowance(now) for tracker in self.trackers])

    def _filter(self, commands: Array, now: float) -> Array:
        """A robot whose pose jumped is an obstacle in both places."""
        rivals = {row: each.rival for row, each in enumerate(self.trackers) if each.rival}
        rows = [*range(len(commands)), *rivals]
        poses = np.vstack([self.poses, *rivals.values()])
        wanted = np.vstack([commands, np.zeros((len(rivals), 2))])
        radii = self._radii + self._allowances(now)
        for row, watched in self._obedience.items():
            if watched.trouble:
                radii[row] += watched.unseen
        safe = safe_commands(self._scenario, poses, wanted, radii[rows], self._limits[rows])
        return safe[: len(commands)].round(9)  # a TurtleBot3 truncates 0.19999... to 0.19

    def explain(self, troubles: Mapping[int, str]) -> str:
        """Each cause once, with its robots and what to do."""
        names, by_cause = self._roster.names, dict[str, list[str]]()
        for row, cause in troubles.items():
            by_cause.setdefault(cause, []).append(names[row])
        return "; ".join(
            f"{', '.join(robots)}: {cause} ({_ADVICE.get(cause, 'run swarmlead doctor')})"
            for cause, robots in by_cause.items()
        )
