"""The group's polarisation, milling and cohesion over time."""

from typing import NamedTuple

import numpy as np

from swarmlead.observe.naming.tracks import Tracks, present, smoothed, spread_ticks

_INSTANTS, _ROWS = 2000, 1_000_000


class Measures(NamedTuple):
    """Each is NaN at a time when fewer than two agents are tracked."""

    time: np.ndarray
    polarisation: np.ndarray  # 1 if all head the same way, near 0 if headings cancel
    milling: np.ndarray  # 1 if all circle the centre the same way
    cohesion: np.ndarray  # the mean distance to the centre, in the recording's unit
    speed: np.ndarray  # the mean, in the recording's units


def measures_of(tracks: Tracks, times: np.ndarray, span: int) -> Measures:
    """Velocities are differences between the means of `span` ticks before and after."""
    ticks = spread_ticks(tracks, min(_INSTANTS, int(_ROWS / tracks.crowd)))
    who, instant = present(tracks, ticks)
    before, after = (
        smoothed(tracks, who, ticks[instant] + shift, span).view(complex)[:, 0]
        for shift in (0, span)
    )
    known = np.isfinite(before + after)
    known &= np.bincount(instant, known)[instant] > 1
    instant, place, velocity = instant[known], (before + after)[known] / 2, (after - before)[known]
    counts = np.bincount(instant, minlength=len(ticks))

    def mean(values: np.ndarray) -> np.ndarray:
        parts = [np.bincount(instant, part, len(ticks)) for part in (values.real, values.imag)]
        return np.asarray(np.where(counts, parts[0] + 1j * parts[1], np.nan) / counts.clip(1))

    offset = place - mean(place)[instant]
    heading, outward = (vector / (np.abs(vector) + 1e-12) for vector in (velocity, offset))
    return Measures(
        np.interp(ticks + 0.5, tracks.frame_ticks, times),
        np.abs(mean(heading)),
        np.abs(mean((heading * outward.conj()).imag)),
        mean(np.abs(offset)).real * tracks.step,
        mean(np.abs(velocity)).real * tracks.step / (span * tracks.tick),
    )
