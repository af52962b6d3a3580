"""Whether a robot's pose moves as the robot was told to. If not, it may be driving blind."""

import math

from swarmlead_ros.fleet.stream import STALE_SECONDS, Pose

STUCK, ASKEW = "does not move when told to", "does not drive the way it faces"
FROZEN = "pose is frozen"

_STRIDE_METRES, _STRIDE_RADIANS = 0.08, 0.5
_STUCK_METRES = 0.3
_ASKEW_RADIANS = math.radians(45)
_ASKEW_STRIDES = 2  # one may be a correction by AMCL
_SPEED_STEP = 0.01  # a TurtleBot3 rounds speeds down to this


class Obedience:
    """Watches one robot for one trial. A `noisy` source repeats a pose only when it has lost it."""

    def __init__(self, pose: Pose, noisy: bool) -> None:
        self.trouble: str | None = None
        self.unseen = 0.0  # metres ordered since the pose last made a stride
        self._noisy, self._mark, self._last = noisy, pose, pose
        self._speed, self._told_at, self._askew = 0.0, -math.inf, 0
        self._changed_at = math.inf  # the last change of pose while driving

    def note(self, pose: Pose, speed: float, now: float) -> None:
        """The robot, last seen at `pose`, has been told to drive at `speed`."""
        self.unseen += self._speed * min(now - self._told_at, STALE_SECONDS)
        self._speed, self._told_at = max(speed - _SPEED_STEP, 0.0), now
        if pose != self._last and self.trouble == FROZEN:
            self.trouble = None
        if not self._speed:
            self._changed_at = math.inf
        elif pose != self._last:
            self._changed_at = now
        self._last = pose
        self._judge_stride(pose)
        if self._askew >= _ASKEW_STRIDES:
            self.trouble = ASKEW
        elif self.unseen >= _STUCK_METRES:
            self.trouble = STUCK
        elif self._noisy and now - self._changed_at > STALE_SECONDS:
            self.trouble = self.trouble or FROZEN

    def _judge_stride(self, pose: Pose) -> None:
        x, y, turned = (new - old for new, old in zip(pose, self._mark, strict=True))
        turned = math.remainder(turned, math.tau)
        if abs(turned) < _STRIDE_RADIANS:
            if math.hypot(x, y) < _STRIDE_METRES:
                return
            off = math.remainder(math.atan2(y, x) - self._mark[2] - turned / 2, math.tau)
            self._askew = self._askew + 1 if self.unseen and abs(off) > _ASKEW_RADIANS else 0
        self._mark, self.unseen = pose, 0.0
