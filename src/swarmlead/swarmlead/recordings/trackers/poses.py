"""One point for an individual, from the body parts that a pose tracker gives."""

from collections.abc import Sequence

import numpy as np

from swarmlead.errors import InputError
from swarmlead.recordings.options import ReadOptions
from swarmlead.recordings.recording import listed


def chosen_part(parts: Sequence[str], name: str) -> int:
    for same in (str, str.casefold):
        if same(name) in (known := list(map(same, parts))):
            return known.index(same(name))
    raise InputError(f"it has no body part '{name}', only {listed(parts, 40)}")


def wanted_parts(parts: Sequence[str], options: ReadOptions) -> tuple[list[int], list[str]]:
    """The places of the parts to follow, and the notes that say so."""
    places = [chosen_part(parts, options.bodypart)] if options.bodypart else list(range(len(parts)))
    if not places:
        raise InputError("it has no body parts")
    notes = [
        f"the mean of {len(places)} body parts" if places[1:] else f"body part {parts[places[0]]}"
    ]
    if options.min_confidence:
        notes.append(f"parts with a confidence below {options.min_confidence:g} set aside")
    return places, notes


def mean_of_parts(
    x: np.ndarray, y: np.ndarray, confidence: np.ndarray | None, options: ReadOptions
) -> tuple[np.ndarray, np.ndarray]:
    """The mean over the last axis of the parts that are there. Hand-placed ones have no score."""
    seen = np.isfinite(x) & np.isfinite(y)
    if options.min_confidence and confidence is not None:
        seen &= ~(confidence < options.min_confidence)
    counts = np.where(seen.any(axis=-1), seen.sum(axis=-1), np.nan)
    return x.sum(-1, float, where=seen) / counts, y.sum(-1, float, where=seen) / counts
