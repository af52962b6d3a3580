"""Each robot's pose in the room, from its pose sources, and how far that pose can be trusted.

`now` is the bridge's own clock in seconds. A robot's stamps are compared only with each other.
"""

import math
from collections import deque
from dataclasses import astuple

from swarmlead_ros.fleet.models import Model
from swarmlead_ros.fleet.roster import LATENCY, Robot

Pose = tuple[float, float, float]

STALE_SECONDS = 0.3
SILENT, UNUSABLE, JUMPED = "pose is stale", "pose is NaN or not upright", "pose jumped"
FROZEN, UNHEARD = "pose is frozen", "no pose yet"
UNANCHORED, UNLOCATED = "odometry is not anchored", "waiting for amcl_pose"

_COAST_SECONDS = 0.6  # a robot that the bridge has lost stands by then
_SETTLE_SECONDS = 1.0
_JUMP_METRES, _JUMP_RADIANS = 0.1, 0.5
_UNMOVED_METRES = 0.05
_AMCL_ERROR = 0.05
_AMCL_STEP = 0.25  # AMCL says nothing until its robot has driven this far


def compose(frame: Pose, pose: Pose) -> Pose:
    """Where `pose`, given within `frame`, is in the frame's parent."""
    x, y, heading = frame
    cos, sin = math.cos(heading), math.sin(heading)
    turned = math.remainder(heading + pose[2], math.tau)
    return x + cos * pose[0] - sin * pose[1], y + sin * pose[0] + cos * pose[1], turned


def frame_that_puts(pose: Pose, at: Pose) -> Pose:
    heading = at[2] - pose[2]
    x, y, _ = compose((0.0, 0.0, heading), pose)
    return at[0] - x, at[1] - y, heading


def _near(one: Pose, other: Pose, metres: float, radians: float) -> bool:
    turn = math.remainder(one[2] - other[2], math.tau)
    return math.dist(one[:2], other[:2]) <= metres and abs(turn) <= radians


def _usable(pose: Pose) -> bool:
    return abs(pose[0]) + abs(pose[1]) + abs(pose[2]) < 1e6


class Stream:
    """One topic's poses. One that the robot cannot have driven to is held as a suspect."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self.good: Pose | None = None
        self.suspect: Pose | None = None
        self.good_at = self._heard_at = self._suspect_since = -math.inf
        self._unusable = False

    def take(self, pose: Pose, now: float) -> bool:
        """Whether the pose is good."""
        silence, self._heard_at = now - self._heard_at, now
        self._unusable = not _usable(pose)
        if self._unusable:
            return False
        if self.good is None or self._reachable(self.good, pose, now - self.good_at):
            self.good, self.good_at, self.suspect = pose, now, None
            return True
        if self.suspect is None or not self._reachable(self.suspect, pose, silence):
            self._suspect_since = now
        self.suspect = pose
        return False

    def has_settled(self) -> bool:
        """Whether the suspect has stayed where it jumped to."""
        return self.suspect is not None and self._heard_at - self._suspect_since >= _SETTLE_SECONDS

    def believe(self) -> None:
        if self.suspect:
            self.good, self.good_at, self.suspect = self.suspect, self._heard_at, None

    def trouble(self, now: float) -> str | None:
        if abs(now - self._heard_at) > STALE_SECONDS:
            return SILENT if math.isfinite(self._heard_at) else UNHEARD
        return UNUSABLE if self._unusable else JUMPED if self.suspect else None

    def _reachable(self, start: Pose, end: Pose, seconds: float) -> bool:
        seconds, model = min(abs(seconds), _COAST_SECONDS), self._model
        metres = _JUMP_METRES + model.max_speed * seconds
        return _near(start, end, metres, _JUMP_RADIANS + model.max_turn * seconds)


class Tracker:
    """`pose` is the last good pose, or the start pose before there is one."""

    def __init__(self, robot: Robot) -> None:
        self.pose: Pose = astuple(robot.start)
        self.stream = Stream(robot.body)
        self._max_speed = robot.body.max_speed

    def take(self, source: str, pose: Pose, stamp: int, now: float) -> None:
        raise NotImplementedError

    def rest(self) -> None:
        """Called while the fleet is stopped, when people may move robots."""

    def drive(self, moving: bool) -> None:
        """Note whether the robot has been told to move."""

    def trouble(self, now: float) -> str | None:
        return self.stream.trouble(now)

    def allowance(self, now: float) -> float:
        """How much further from `pose` the robot may be than the filter assumes, in metres."""
        unseen = now - self.stream.good_at - LATENCY
        return self._max_speed * min(max(unseen, 0.0), _COAST_SECONDS)

    @property
    def rival(self) -> Pose | None:
        """Another place where the robot may be, after a jump."""
        return None


class MotionCapture(Tracker):
    def __init__(self, robot: Robot) -> None:
        super().__init__(robot)
        self._moving = self._changed_while_moving = self._frozen = False
        self._changed_at = -math.inf

    def take(self, source: str, pose: Pose, stamp: int, now: float) -> None:
        # A tracker that has lost its markers may repeat its last pose, to the last bit.
        if pose != self.stream.good:
            self._changed_at, self._changed_while_moving, self._frozen = now, self._moving, False
        elif self._changed_while_moving and now - self._changed_at > STALE_SECONDS:
            self._frozen = True
        if self.stream.take(pose, self._changed_at if self._frozen else now):
            self.pose = pose

    def rest(self) -> None:
        self._frozen = False
        if self.stream.has_settled():
            self.stream.believe()
            self.pose = self.stream.good or self.pose

    def drive(self, moving: bool) -> None:
        self._moving = moving
        self._changed_while_moving &= moving

    def trouble(self, now: float) -> str | None:
        return FROZEN if self._frozen else super().trouble(now)

    @property
    def rival(self) -> Pose | None:
        return self.stream.suspect


class DeadReckoning(Tracker):
    """Odometry, whose frame lies at `_frame` in the room. Its error grows with distance."""

    _WITHOUT_FRAME: str

    def __init__(self, robot: Robot, drift: float) -> None:
        super().__init__(robot)
        self._drift = drift
        self._frame: Pose | None = None
        self._error = 0.0
        self._milestone = (0.0, 0.0)

    def rest(self) -> None:
        if self.stream.has_settled():
            self.stream.believe()
            self._lose_frame()

    def trouble(self, now: float) -> str | None:
        return super().trouble(now) or (None if self._frame else self._WITHOUT_FRAME)

    def allowance(self, now: float) -> float:
        return super().allowance(now) + self._error

    def _take_odometry(self, odometry: Pose, now: float) -> bool:
        before = self.stream.good
        if not self.stream.take(odometry, now):
            return False
        if before and math.hypot(*odometry[:2]) < 1e-3 < _UNMOVED_METRES < math.hypot(*before[:2]):
            self._lose_frame()  # the robot restarted, too near its origin for that to be a jump
        driven = math.dist(odometry[:2], self._milestone)
        if driven >= _UNMOVED_METRES:  # in strides, so that jitter is not distance
            self._error, self._milestone = self._error + self._drift * driven, odometry[:2]
        if self._frame:
            self.pose = compose(self._frame, odometry)
        return True

    def _place(self, frame: Pose, error: float) -> None:
        odometry = self.stream.good or (0.0, 0.0, 0.0)
        self._frame, self._error, self._milestone = frame, error, odometry[:2]
        self.pose = compose(frame, odometry)

    def _lose_frame(self) -> None:
        self._frame = None


class Odometry(DeadReckoning):
    """Only a robot that has not driven since it was switched on is taken to be at its start."""

    _WITHOUT_FRAME = UNANCHORED

    def __init__(self, robot: Robot, drift: float) -> None:
        super().__init__(robot, drift)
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

    def __init__(self, robot: Robot, drift: float) -> None:
        super().__init__(robot, drift)
        self._history: deque[tuple[int, Pose]] = deque(maxlen=100)
        self._waiting_fix: tuple[int, Pose] | None = None
        self._disputed: Pose | None = None  # the frame of a fix too far off to believe
        self._unusable = self._ever_fixed = False

    def take(self, source: str, pose: Pose, stamp: int, now: float) -> None:
        if source == "amcl":
            self._unusable = not _usable(pose)
            self._waiting_fix = None if self._unusable else (stamp, pose)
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
        if self._frame and not _near(self.pose, placed, _AMCL_STEP + self._error, _JUMP_RADIANS):
            self._disputed = frame
        else:
            self._place(frame, error)
            self._disputed = None

    def _lose_frame(self) -> None:
        super()._lose_frame()
        self._history.clear()
        self._disputed = None


def tracker_for(robot: Robot, drift: float) -> Tracker:
    if robot.pose == "mocap":
        return MotionCapture(robot)
    return (Amcl if robot.pose == "amcl" else Odometry)(robot, drift)
