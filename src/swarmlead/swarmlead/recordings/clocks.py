"""Bring the times of samples to seconds, where their source or the user gives the means."""

import math
from collections.abc import Sequence
from datetime import datetime, timedelta

import numpy as np

from swarmlead.errors import InputError
from swarmlead.recordings.samples import Samples

DAY = 86_400
UNIX_EPOCH = datetime(1970, 1, 1)


def apply_rate(samples: Samples, fps: float | None) -> None:
    """The user's rate comes before the source's."""
    if fps and samples.clock:
        samples.notes.append("the frame rate given is not used, as there are clock times")
        return
    if fps and samples.time_unit != "frames":
        if samples.time_unit or (samples.times % 1).any():
            samples.times = _frame_numbers(samples.times)
        samples.time_unit = "frames"
    rate = fps or samples.fps
    if samples.time_unit == "frames" and rate and 0 < rate < math.inf:
        samples.times, samples.time_unit = samples.times / rate, "s"
        samples.notes.append(f"{rate:g} frames a second")


def _frame_numbers(times: np.ndarray) -> np.ndarray:
    distinct, places = np.unique(times, return_inverse=True)
    if len(distinct) < 2:
        return np.zeros(len(times))
    steps = np.diff(distinct) / np.quantile(np.diff(distinct), 0.5, method="lower")
    whole = np.rint(steps)
    if whole.min() < 1 or np.median(abs(steps - whole)) > 0.15:
        raise InputError("--fps needs frames, but its times are unevenly spaced")
    step = np.diff(distinct)[whole == 1].mean()
    return np.rint(np.diff(distinct, prepend=0) / step).cumsum()[places]


def common_time_unit(parts: Sequence[Samples]) -> str | None:
    """The unit of times that are to be merged, unless they cannot be."""
    units = {part.time_unit for part in parts} - {None}
    if len(units) > 1:
        raise InputError("some have times in seconds and some in frames: give --fps")
    if len({part.clock.replace("stamp", "") for part in parts}) > 1:
        raise InputError("their times are of different kinds, such as dates and plain numbers")
    if len(dates := {part.doubtful_date for part in parts}) > 1:
        raise doubtful_date(max(dates))
    return units.pop() if units else None


def doubtful_date(text: str) -> InputError:
    return InputError(
        f"the date '{text}' could have the day or the month first: give --date-order dmy or mdy"
    )


def start_at_zero(samples: Samples) -> None:
    """Count dates and times of day in seconds from the first."""
    if samples.clock not in ("date", "day"):
        return
    times = samples.times
    if samples.clock == "day" and times.max() < DAY:
        distinct = np.unique(times)
        pauses = np.diff(distinct, append=distinct[-1])
        if pauses.max() > 0.75 * DAY:
            times = np.where(times <= distinct[pauses.argmax()], times + DAY, times)
            samples.notes.append("the times pass midnight")
    first = float(times.min())
    samples.times = np.round(times - first, 6)
    since = timedelta(seconds=round(first, 6))
    start = UNIX_EPOCH + since if samples.clock == "date" else since
    samples.notes.append(f"time 0 is {start}")
    if samples.doubtful_date:
        samples.notes[-1] += " (if the day is written first)"
