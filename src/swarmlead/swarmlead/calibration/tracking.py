"""What a tracker makes of a swarm: its rate, noise, smoothing, gaps and faults.

Each function takes and returns complex positions of shape (frame, agent), with NaN in the gaps.
"""

import numpy as np
from scipy.interpolate import make_interp_spline
from scipy.ndimage import gaussian_filter1d

from swarmlead.calibration.cast import Dice
from swarmlead.recordings.recording import Recording


def recording_of(places: np.ndarray) -> Recording:
    return Recording.from_array(np.stack([places.real, places.imag], axis=-1))


def resampled(places: np.ndarray, rate: float) -> np.ndarray:
    """`rate` frames for each step."""
    clock = np.arange(0, len(places) - 1 + 1e-9, 1 / rate)
    if rate <= 1:
        return places[np.rint(clock).astype(int)]
    return np.asarray(make_interp_spline(np.arange(len(places)), places, k=2)(clock))


def blurred(dice: Dice, places: np.ndarray) -> np.ndarray:
    """Add a sensor's white and drifting errors and a gait's sway; then smooth and round."""
    frames, agents = places.shape
    step = np.quantile(np.abs(np.diff(places, axis=0)), 0.75) + 1e-9
    tags = step * dice.factors(dice.maybe(0.5, 0.1, 0.8), agents)
    places = places + dice.maybe(0.8, 0.02, 1.2) * tags * dice.scatter(frames, agents)
    if dice.chance(0.3):
        memory = dice.scale(2, 100)
        size = dice.scale(0.02, 0.4) * np.sqrt(memory / 2)
        places += size * tags * dice.drift(memory, frames, agents)
    if dice.chance(0.12):
        beat = np.arange(frames)[:, None] * dice.scale(0.3, 2) * dice.factors(0.25, agents)
        sway = np.sin(beat + 7 * dice.random.random(agents)) * dice.factors(0.5, agents)
        places += dice.scale(0.05, 0.5) * dice.headings() * sway * np.gradient(places, axis=0)
    if dice.chance(0.3):
        places = gaussian_filter1d(places, dice.scale(0.6, 4), axis=0, mode="nearest")
    if pixel := step * dice.maybe(0.12, 0.05, 1):
        places = np.round(places / pixel) * pixel
    return places


def with_gaps(dice: Dice, places: np.ndarray, share: float, length: float) -> np.ndarray:
    """Lose about `share` of the samples, in stretches of about `length` frames."""
    signal = dice.drift(length - 1, *places.shape).real
    return np.where(signal > np.quantile(signal, 1 - share), np.nan, places)


def with_outliers(dice: Dice, places: np.ndarray, share: float) -> np.ndarray:
    """Throw `share` of the samples aside by about the swarm's own size."""
    size = np.nanmedian(np.abs(places - places[:, ::-1])) + 1e-9
    return places + size * dice.scatter(*places.shape) * (dice.random.random(places.shape) < share)


def swaps(dice: Dice, places: np.ndarray, each: float) -> np.ndarray:
    """Which animal each track is on in each frame, if each swaps `each` times with its nearest."""
    frames, agents = places.shape
    animals = np.tile(np.arange(agents), (frames, 1))
    for frame in np.sort(dice.random.integers(frames, size=dice.random.poisson(each * agents / 2))):
        now, one = places[frame, animals[frame]], dice.random.integers(agents)
        distances = np.nan_to_num(np.abs(now - now[one]), nan=np.inf)
        distances[one] = np.inf
        pair = [one, distances.argmin()]
        animals[frame:, pair] = animals[frame, pair[::-1]]
    return animals


def breaks(dice: Dice, shape: tuple[int, ...], each: float) -> np.ndarray:
    """The track that holds each sample, if each animal gets a new id `each` times."""
    starts = dice.random.random(shape) < each / shape[0]
    starts[0] = True
    return (np.cumsum(starts.T) - 1).reshape(shape[::-1]).T


def split(values: np.ndarray, tracks: np.ndarray, absent: float) -> np.ndarray:
    """Give each of the `breaks` its own column."""
    columns = np.full((len(values), tracks.max() + 1), absent, values.dtype)
    np.put_along_axis(columns, tracks, values, axis=1)
    return columns
