"""Where each individual was in each frame."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from swarmlead.errors import InputError

MOST_DENSE_CELLS = 250_000_000


@dataclass(frozen=True, eq=False, repr=False)
class Recording:
    """Positions over time. Only the samples present are stored, so a gap costs nothing.

    Frame `f` is at `times[f]` and owns rows `starts[f]:starts[f + 1]` of `who` (rising indices
    into `ids`) and `xy` (finite). Times rise strictly, but need not be evenly spaced.
    """

    ids: tuple[str, ...]
    times: np.ndarray
    starts: np.ndarray
    who: np.ndarray
    xy: np.ndarray
    unit: str | None = None
    time_unit: str | None = None  # "s", "frames", or None where the source does not say
    y_down: bool = False  # seen from above, y points down the page, as in a video
    source: str = "array"
    notes: tuple[str, ...] = ()

    @classmethod
    def from_array(
        cls,
        positions: ArrayLike,
        times: ArrayLike | None = None,
        ids: Iterable[object] | None = None,
        *,
        unit: str | None = None,
        time_unit: str | None = None,
    ) -> "Recording":
        """Wrap positions of shape (frames, individuals, 2), in which NaN marks a gap."""
        positions = float_array(positions, "positions")
        if positions.ndim != 3 or positions.shape[2] != 2:
            raise InputError(
                f"positions have shape {positions.shape}, but need (frames, individuals, 2)"
            )
        frames, count, _ = positions.shape
        if times is None:
            times, time_unit = np.arange(frames), "frames"
        times = float_array(times, "times")
        if times.shape != (frames,) or not np.isfinite(times).all() or (np.diff(times) <= 0).any():
            raise InputError(f"times must be {frames} rising numbers, one for each frame")
        names = tuple(map(str, range(count) if ids is None else ids))
        if len(names) != count or len(set(names)) != count:
            raise InputError(f"ids must be {count} different names, one for each individual")
        present = np.isfinite(positions[..., 0]) & np.isfinite(positions[..., 1])
        starts = np.concatenate([[0], np.cumsum(present.sum(axis=1))])
        who = np.broadcast_to(np.arange(count, dtype=np.int32), present.shape)[present]
        xy = np.compress(present.ravel(), positions.reshape(-1, 2), axis=0)
        return cls(names, times, starts, who, xy, unit, time_unit)

    @property
    def missing(self) -> int:
        """How many pairs of frame and individual have no position."""
        return len(self.times) * len(self.ids) - len(self.who)

    def frame_of_samples(self) -> np.ndarray:
        """The frame of each row of `who` and `xy`."""
        return np.repeat(np.arange(len(self.times), dtype=np.int32), np.diff(self.starts))

    def dense(self) -> np.ndarray:
        """Positions of shape (frames, individuals, 2), with NaN in the gaps."""
        shape = len(self.times), len(self.ids)
        if shape[0] * shape[1] > MOST_DENSE_CELLS:
            raise InputError(
                f"{shape[0]:,} frames of {shape[1]:,} individuals are too many for one array "
                f"(the limit is {MOST_DENSE_CELLS:,} positions): take a shorter span of time"
            )
        positions = np.full((*shape, 2), np.nan)
        positions[self.frame_of_samples(), self.who] = self.xy
        return positions

    def frames(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield, for each of `times`, who is present (indices into `ids`) and where."""
        for first, last in zip(self.starts[:-1], self.starts[1:], strict=True):
            yield self.who[first:last], self.xy[first:last]

    def between(self, start: float | None = None, end: float | None = None) -> "Recording":
        """The frames with `start <= time < end`, and only the individuals seen in them."""
        first = 0 if start is None else int(np.searchsorted(self.times, start))
        last = len(self.times) if end is None else int(np.searchsorted(self.times, end))
        last = max(first, last)
        rows = slice(self.starts[first], self.starts[last])
        seen = np.bincount(self.who[rows], minlength=len(self.ids)) > 0
        return replace(
            self,
            ids=tuple(self.ids[index] for index in np.flatnonzero(seen)),
            times=self.times[first:last],
            starts=self.starts[first : last + 1] - self.starts[first],
            who=(np.cumsum(seen, dtype=np.int32) - 1)[self.who[rows]],
            xy=self.xy[rows],
        )

    def summary(self) -> str:
        """One line on what was read and what was set aside."""
        facts = [counted(len(self.ids), "individual"), counted(len(self.times), "frame")]
        if self.time_unit == "s" and len(self.times):
            span = self.times[-1] - self.times[0]
            facts[-1] += f" over {span:,.0f} s" if span >= 100 else f" over {span:.3g} s"
        elif self.time_unit == "frames":
            facts[-1] += " (no frame rate, so times are in frames)"
        facts.append(f"positions in {self.unit}" if self.unit else "unit unknown")
        facts.append(f"{self.missing:,} missing")
        return "; ".join([f"{self.source}: {', '.join(facts)}", *self.notes])

    def __repr__(self) -> str:
        return f"<Recording of {self.summary()}>"


def counted(count: int | np.integer, noun: str) -> str:
    """'1 row', '2,000 rows'."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Iterable[object], most: int = 12) -> str:
    """'a, b, c and 7 more', short enough for a message."""
    words = [str(name)[:100] for name in names]
    return ", ".join(words[:most]) + (f" and {len(words) - most:,} more" if words[most:] else "")


def float_array(values: ArrayLike, what: str) -> np.ndarray:
    """The values as float64, with NaN where a masked array hides one."""
    try:
        if hasattr(values, "filled"):
            return np.ma.filled(np.ma.asarray(values).astype(float), np.nan)
        return np.asarray(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{what} must be an array of numbers: {error}") from None
