"""Each robot's pose in the room, from its pose sources, and how far that pose can be trusted.

A robot's stamps are compared only with each other.
"""

import math
from collections import deque
from dataclasses import astuple

from swarmlead_ros.fleet.roster import LATENCY, Robot, Roster, Start
from swarmlead_ros.fleet.stream import (
    COAST_SECONDS,
    JUMP_RADIANS,
    JUMPED,
    STALE_SECONDS,
    UNUSABLE,
    Pose,
    Stream,
    compose,
    frame_that_puts,
    near,
    usable,
)

UNANCHORED, UNLOCATED = "odometry is not anchored", "waiting for amcl_pose"
DRIFTED = "odometry has drifted too far"
MAX_ERROR = 0.5  # metres; bodies this much wider no longer fit round a goal

_UNMOVED_METRES = 0.05
_TURN_SHARE = 0.25  # of `drift`, for turns, which a gyroscope measures
_AMCL_ERROR = 0.05
_AMCL_STEP = 0.25  # AMCL says nothing until its robot has driven this far


def in_room(centre: Start, pose: Pose) -> Pose:
    """A pose from motion capture or AMCL, in whose frame the room has this centre."""
    frame = frame_that_puts((centre.x, centre.y, centre.heading), (0.0, 0.0, 0.0))
    return compose(frame, pose) if usable(pose) else pose


class Tracker:
    """`pose` is the last good pose, or the start pose before there is one."""

    def __init__(self, robot: Robot, roster: Roster) -> None:
        self.pose: Pose = astuple(robot.start)
        self.stream = Stream(robot.body)
        self._max_speed, self._centre = robot.body.max_speed, roster.centre

    def take(self, source: str, pose: Pose, stamp: int, now: float) -> None:
        raise NotImplementedError

    def rest(self) -> None:
        """Called while the fleet is stopped, when people may move robots."""

    def trouble(self, now: float) -> str | None:
        return self.stream.trouble(now)

    def allowance(self, now: float) -> float:
        """How much further from `pose` the robot may be than the filter assumes, in metres."""
        unseen = now - self.stream.good_at - LATENCY
        return self._max_speed * min(max(unseen, 0.0), COAST_SECONDS)

    @property
    def rival(self) -> Pose | None:
        """Another place where the robot may be, after a jump."""
        return None


class MotionCapture(Tracker):
    def take(self, source: str, pose: Pose, stamp: int, now: float) -> None:
        pose = in_room(self._centre, pose)
        if self.stream.take(pose, now):
            self.pose = pose

    def rest(self) -> None:
        if self.stream.has_settled():
            self.stream.believe()
            self.pose = self.stream.good or self.pose

    @property
    def rival(self) -> Pose | None:
        return self.stream.suspect


class Drift:
    """How far odometry may be off, if it errs by `share` of each metre, and by less of each turn.

    An error in the turns bends every later stride by a share of the angle turned so far.
    """

    def __init__(self, share: float, odometry: Pose, error: float) -> None:
        self.error = self._first_error = error
        self._share, self._place, self._heading = share, complex(*odometry[:2]), odometry[2]
        self._driven, self._turned, self._bent = 0.0, 0.0, 0j

    def follow(self, odometry: Pose) -> None:
        self._turned += math.remainder(odometry[2] - self._heading, math.tau)
        self._heading, stride = odometry[2], complex(*odometry[:2]) - self._place
        if abs(stride) >= _UNMOVED_METRES:  # so that jitter is not distance
            self._place += stride
            self._driven += abs(stride)
            self._bent += self._turned * stride
            grown = self._share * math.hypot(self._driven, _TURN_SHARE * abs(self._bent))
            self.error = self._first_error + grown


class DeadReckoning(Tracker):
    """Odometry, whose frame lies at `_frame` in the room. Its error grows with distance."""

    _WITHOUT_FRAME: str

    def __init__(self, robot: Robot, roster: Roster) -> None:
        super().__init__(robot, roster)
        self._share = roster.drift
        self._frame: Pose | None = None
        self._drift = Drift(0.0, (0.0, 0.0, 0.0), 0.0)

    def rest(self) -> None:
        if self.stream.has_settled():
            self.stream.believe()
            self._lose_frame()

    def trouble(self, now: float) -> str | None:
        drifted = DRIFTED if self._drift.error > MAX_ERROR else None
        return super().trouble(now) or (drifted if self._frame else self._WITHOUT_FRAME)

    def allowance(self, now: float) -> float:
        return super().allowance(now) + self._drift.error

    def _take_odometry(self, odometry: Pose, now: float) -> bool:
        before = self.stream.good
        if not self.stream.take(odometry, now):
            return False
        if before and math.hypot(*odometry[:2]) < 1e-3 < _UNMOVED_METRES < math.hypot(*before[:2]):
            self._lose_frame()  # the robot restarted, too near its origin for that to be a jump
        self._drift.follow(odometry)
        if self._frame:
            self.pose = compose(self._frame, odometry)
        return True

    def _place(self, frame: Pose, error: float) -> None:
        odometry = self.stream.good or (0.0, 0.0, 0.0)
        self._frame, self._drift = frame, Drift(self._share, odometry, error)
        self.pose = compose(frame, odometry)

    def _lose_frame(self) -> None:
        self._frame = None


class Odometry(DeadReckoning):
    """Only a robot that has not driven since it was switched on is taken to be at its start."""

    _WITHOUT_FRAME = UNANCHORED

    def __init__(self, robot: Robot, roster: Roster) -> None:
        super().__init__(robot, roster)
        self._start = self.pose

    def take(self, source: str, pose: Pose, stamp: int, now: float) -> None:
        first = self.stream.good is None
        if self._take_odometry(pose, now) and first and math.hypot(*pose[:2]) < _UNMOVED_METRES:
            self.anchor(now)

    def anchor(self, now: float) -> bool:
        """Take the robot to be at its start pose. One that cannot be heard loses its anchor."""
        self.stream.believe()
        if self.stream.good is None or self.stream.trouble(now):
            self._lose_frame()
            return False
        self._place(frame_that_puts(self.stream.good, self._start), 0.0)
        return True


class Amcl(DeadReckoning):
    """AMCL's rare fixes say where the odometry's frame is; odometry carries the pose between."""

    _WITHOUT_FRAME = UNLOCATED

    def __init__(self, robot: Robot, roster: Roster) -> None:
        super().__init__(robot, roster)
        self._history: deque[tuple[int, Pose]] = deque(maxlen=100)
        self._waiting_fix: tuple[int, Pose] | None = None
        self._disputed: Pose | None = None  # the frame of a fix too far off to believe
        self._unusable = self._ever_fixed = False

    def take(self, source: str, pose: Pose, stamp: int, now: float) -> None:
        if source == "amcl":
            self._unusable = not usable(pose)
            self._waiting_fix = None if self._unusable else (stamp, in_room(self._centre, pose))
        elif self._take_odometry(pose, now):
            self._history.append((stamp, pose))
        if self._waiting_fix and self._history:
            self._apply(*self._waiting_fix)
            self._waiting_fix = None

    def rest(self) -> None:
        super().rest()
        if self._disputed:
            self._place(self._disputed, _AMCL_ERROR)
            self._disputed = None

    def trouble(self, now: float) -> str | None:
        return super().trouble(now) or (UNUSABLE if self._unusable else self._disputed and JUMPED)

    @property
    def rival(self) -> Pose | None:
        return self._disputed and compose(self._disputed, self._history[-1][1])

    def _apply(self, stamp: int, fix: Pose) -> None:
        then, odometry = min(self._history, key=lambda entry: abs(entry[0] - stamp))
        error = _AMCL_ERROR
        if abs(then - stamp) > STALE_SECONDS * 1e9:  # of a time that no odometry is held for
            odometry = self._history[-1][1]
            error += 0.0 if self._ever_fixed else _AMCL_STEP  # latched, from before we listened
        frame, self._ever_fixed = frame_that_puts(odometry, fix), True
        placed = compose(frame, self._history[-1][1])
        if self._frame and not near(
            self.pose, placed, _AMCL_STEP + self._drift.error, JUMP_RADIANS
        ):
            self._disputed = frame
        else:
            self._place(frame, error)
            self._disputed = None

    def _lose_frame(self) -> None:
        super()._lose_frame()
        self._history.clear()
        self._disputed = None


def tracker_for(robot: Robot, roster: Roster) -> Tracker:
    return {"odometry": Odometry, "mocap": MotionCapture, "amcl": Amcl}[robot.pose](robot, roster)
