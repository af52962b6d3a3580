"""A clustering radius from the data's own spacing."""

from collections.abc import Iterable

import numpy as np
from scipy.spatial import KDTree

from swarmlead.errors import InputError
from swarmlead.recordings.recording import Recording

_FACTOR = 1.2  # gives about 40 on the paper's flock
_FRAMES = 100


def pick_eps(frames: Iterable[np.ndarray], min_points: int = 3) -> float:
    """1.2 times the median radius that holds `min_points` agents, so most are core points."""
    radii = [np.empty(0)]
    for xy in frames:
        xy = xy[np.isfinite(xy).all(axis=1)]
        if len(xy) > 1:
            radii.append(KDTree(xy).query(xy, [min(max(min_points, 2), len(xy))])[0][:, 0])
    spacing = np.concatenate(radii)
    spacing = spacing[(spacing > 0) & np.isfinite(spacing)]
    if not len(spacing):
        raise InputError("cannot pick eps, as no frame shows agents apart from each other; give it")
    return _FACTOR * float(np.median(spacing))


def sample_frames(recording: Recording) -> list[np.ndarray]:
    """Evenly spread frames that show two agents or more."""
    starts = recording.starts
    usable = np.flatnonzero(np.diff(starts) > 1)
    return [recording.xy[starts[f] : starts[f + 1]] for f in usable[:: len(usable) // _FRAMES + 1]]
