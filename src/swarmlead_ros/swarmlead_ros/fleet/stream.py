"""Poses in the plane, and one topic's worth of them.

`now` is the bridge's own clock in seconds, since a robot's clock may be wrong by months.
"""

import math

from swarmlead_ros.fleet.models import Model

Pose = tuple[float, float, float]

STALE_SECONDS = 0.2
COAST_SECONDS = 0.6  # a robot that the bridge has lost stands by then
JUMP_RADIANS = 0.5
UNHEARD, SILENT = "no pose yet", "pose is stale"
UNUSABLE, JUMPED = "pose is NaN or not upright", "pose jumped"

_JUMP_METRES = 0.1
_SETTLE_SECONDS = 1.0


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


def near(one: Pose, other: Pose, metres: float, radians: float) -> bool:
    turn = math.remainder(one[2] - other[2], math.tau)
    return math.dist(one[:2], other[:2]) <= metres and abs(turn) <= radians


def usable(pose: Pose) -> bool:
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
        self._unusable = not usable(pose)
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
        seconds, model = min(abs(seconds), COAST_SECONDS), self._model
        metres = _JUMP_METRES + model.max_speed * seconds
        return near(start, end, metres, JUMP_RADIANS + model.max_turn * seconds)
