"""Who follows whom, and after what delay: lagged correlation of changes of velocity."""

from typing import NamedTuple

import numpy as np

from swarmlead.observe.naming.scenes import Scenes, scenes_at
from swarmlead.observe.naming.tracks import Tracks, motion_at, spread_ticks

_ROWS, _INSTANTS = 25_000, (150, 1500)
_NEAREST = 4  # each agent is compared with so many neighbours, and with any favourite in sight
_SOURCES = 3  # the most that are kept for one follower
_WEAKEST, _STANDARD_ERRORS = 0.15, 3.5


class Links(NamedTuple):
    """Pairs of tracks in which the follower repeats what the source did, strongest first."""

    source: np.ndarray
    follower: np.ndarray
    delay: np.ndarray  # in ticks
    correlation: np.ndarray


def links_of(tracks: Tracks, spans: tuple[int, int, int], favourites: np.ndarray) -> Links:
    """Keep a pair if it agrees best at a delay, and clearly better than the other way round."""
    span, agents = spans[1], len(tracks.first)
    ticks = spread_ticks(tracks, int(np.clip(_ROWS / tracks.crowd, *_INSTANTS)))
    scenes = scenes_at(tracks, ticks)
    one, other = _neighbouring_rows(scenes, favourites)
    if not len(one):
        return Links(one, other, np.empty(0), np.empty(0))
    pairs, pair = np.unique(scenes.who[one] * agents + scenes.who[other], return_inverse=True)

    def changes(lag: int) -> np.ndarray:
        change = motion_at(tracks, scenes.who, scenes.ticks + lag, span).next_change
        return np.nan_to_num(change).view(complex)[:, 0]

    size = np.abs(changes(0)).mean() + 1e-9
    now = _bounded(changes(0), size)
    lags = np.unique(np.rint(np.r_[0, np.geomspace(spans[0], 4 * spans[2], 22)]).astype(int))
    forward, backward = np.empty((2, len(lags), len(pairs)))
    for index, lag in enumerate(lags):
        later = _bounded(changes(lag), size)
        forward[index] = _correlation(now[one], later[other], pair)
        backward[index] = _correlation(now[other], later[one], pair)

    curve = np.vstack([backward[:0:-1], forward])
    peak, columns = curve.argmax(axis=0), np.arange(len(pairs))
    best, reverse = curve[peak, columns], curve[::-1][peak, columns]
    delay = np.r_[-lags[:0:-1], lags][peak]
    independent = np.bincount(pair) / max(span * len(ticks) / tracks.ticks, 1)
    error = 1 / np.sqrt(2 * independent)
    clear = (best > np.maximum(_WEAKEST, _STANDARD_ERRORS * error)) & (abs(delay) < lags[-1])
    clear &= best - reverse > np.maximum(2 * error * (1 - best**2), 0.02)
    ends = np.where(delay > 0, np.divmod(pairs, agents), np.divmod(pairs, agents)[::-1])
    kept = np.flatnonzero(clear)
    kept = kept[np.lexsort((-best[kept], ends[1, kept]))]
    kept = kept[np.arange(len(kept)) - np.searchsorted(ends[1, kept], ends[1, kept]) < _SOURCES]
    kept = kept[np.argsort(-best[kept], kind="stable")]
    return Links(ends[0, kept], ends[1, kept], abs(delay[kept]), best[kept])


def _neighbouring_rows(scenes: Scenes, favourites: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each pair of rows once, with the lower track first."""
    wanted = np.isin(scenes.who, favourites)[scenes.neighbours]
    wanted[:, :_NEAREST] = True
    one, rank = np.nonzero(wanted & (scenes.neighbours >= 0))
    other = scenes.neighbours[one, rank].astype(np.int64)
    rows = np.where(scenes.who[one] < scenes.who[other], (one, other), (other, one))
    codes = np.sort(rows[0] * len(scenes.who) + rows[1])
    return np.divmod(codes[np.diff(codes, prepend=-1) > 0], len(scenes.who))


def _bounded(vectors: np.ndarray, size: float) -> np.ndarray:
    return np.asarray(vectors / np.sqrt(vectors.real**2 + vectors.imag**2 + 4 * size**2))


def _correlation(early: np.ndarray, late: np.ndarray, pair: np.ndarray) -> np.ndarray:
    powers = [np.bincount(pair, part.real**2 + part.imag**2) for part in (early, late)]
    agreement = np.bincount(pair, early.real * late.real + early.imag * late.imag)
    return np.asarray(agreement / np.sqrt(powers[0] * powers[1] + 1e-12))
