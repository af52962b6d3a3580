"""A recording as states of the swarm: in metres and nanoseconds, with y up and with headings."""

import numpy as np

from swarmlead.errors import InputError
from swarmlead.recordings.recording import Recording
from swarmlead.recordings.units import METRES
from swarmlead_ros import wire

FRAMES_A_SECOND = 30  # where the recording has no rate
METRES_A_PIXEL = 0.01
MOST_INDIVIDUALS = 200_000
_LONGEST = 2**31 - 1  # seconds that a stamp holds


class Frames:
    def __init__(self, recording: Recording, scale: float | None) -> None:
        if len(recording.ids) > MOST_INDIVIDUALS:
            raise InputError(
                f"a replay takes {MOST_INDIVIDUALS:,} ids at most, not {len(recording.ids):,}"
            )
        seconds = recording.times - recording.times[0]
        seconds = seconds / FRAMES_A_SECOND if recording.time_unit == "frames" else seconds
        if seconds[-1] > _LONGEST:
            raise InputError("its times span more than 68 years, if they are seconds: give --fps")
        self.stamps = np.rint(seconds * 1e6).astype(np.int64) * 1000
        if (np.diff(self.stamps) == 0).any():
            raise InputError("some of its frames are less than a microsecond apart: give --fps")
        self.scale = scale or (METRES | {"px": METRES_A_PIXEL}).get(recording.unit or "", 1.0)
        self.names = dict(enumerate(recording.ids))
        self._recording = recording
        self._factors = np.array([self.scale, -self.scale if recording.y_down else self.scale])
        self._poses = np.empty((len(recording.ids), 3))

    def __len__(self) -> int:
        return len(self.stamps)

    def state(self, frame: int) -> wire.State:
        """Those who are seen in the frame, each heading the way that it last moved."""
        if frame == 0:
            self._poses[:] = np.nan, np.nan, 0
        rows = slice(*self._recording.starts[frame : frame + 2])
        who, xy = self._recording.who[rows], self._recording.xy[rows] * self._factors
        dx, dy = (xy - self._poses[who, :2]).T
        heading = np.where(np.hypot(dx, dy) > 0, np.arctan2(dy, dx), self._poses[who, 2])
        self._poses[who] = poses = np.column_stack([xy, heading])
        return wire.State(
            int(self.stamps[frame]), who.astype(np.uint32), poses, np.ones(len(who), bool)
        )
