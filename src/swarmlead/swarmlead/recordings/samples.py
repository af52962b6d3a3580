"""What every reader returns: loose samples, as the source has them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from swarmlead.errors import InputError
from swarmlead.recordings.limits import check_size
from swarmlead.recordings.threads import in_threads, taken

HEIGHT = "height set aside"


@dataclass
class Samples:
    """One row for each sample, in any order. A row whose x or y is not finite marks a gap."""

    names: list[str] | None  # None for one individual that the source does not name
    who: np.ndarray
    times: np.ndarray
    x: np.ndarray
    y: np.ndarray
    source: str
    unit: str | None = None
    time_unit: str | None = None
    fps: float | None = None  # the source's own rate, where times are in frames
    clock: str = ""  # "date": Unix seconds; "day": seconds since midnight; "stamp": ROS time
    doubtful_date: str = ""  # the only date in the source, if day and month could be swapped
    y_down: bool = False
    notes: list[str] = field(default_factory=list)

    @property
    def present(self) -> np.ndarray:
        return np.isfinite(self.x) & np.isfinite(self.y)

    def take(self, rows: np.ndarray) -> None:
        """Reorder or select the rows, one array at a time to spare memory."""
        for name in ("who", "times", "x", "y"):
            values = getattr(self, name)
            setattr(self, name, values[rows] if rows.dtype == bool else taken(values, rows))

    def keep(self, rows: np.ndarray) -> None:
        """Drop the other rows, and the names that only they had."""
        self.take(rows)
        if self.names is not None:
            used = np.bincount(self.who, minlength=len(self.names)) > 0
            self.names = [name for name, kept in zip(self.names, used, strict=True) if kept]
            self.who = (np.cumsum(used, dtype=np.int32) - 1)[self.who]


def from_grid(
    x: np.ndarray, y: np.ndarray, times: np.ndarray, names: Sequence[str] | None, **facts: Any
) -> Samples:
    """Samples from arrays of shape (frames, individuals)."""
    if x.shape != (len(times), 1 if names is None else len(names)):
        raise InputError("its times or names do not match its positions in number")
    kept = np.isfinite(x) & np.isfinite(y)
    kept[:, :1] = True  # so that a frame with nobody in it is still a frame
    check_size(np.count_nonzero(kept))
    who = np.broadcast_to(np.arange(x.shape[1], dtype=np.int32), x.shape)
    whole = kept.all()
    x, y, who = in_threads(lambda grid: grid.flatten() if whole else grid[kept], (x, y, who))
    times = np.repeat(np.asarray(times, float), kept.sum(axis=1))
    x, y = np.asarray(x, float), np.asarray(y, float)
    return Samples(None if names is None else list(names), who, times, x, y, **facts)


def on_video(source: str) -> dict[str, Any]:
    """The facts of samples that are in pixels and frames."""
    return {"source": source, "unit": "px", "time_unit": "frames", "y_down": True}
