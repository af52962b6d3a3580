"""The paper's failure analysis: do wrong answers begin with much noise, or one large cluster?"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from swarmlead.observe.dbscan import dbscan

NOISY, CROWDED = 13.0, 60.0  # the paper's thresholds, in percent of the agents


@dataclass(frozen=True, eq=False)
class Failures:
    """For each run: was it right, and its first frame's noise and largest cluster in percent."""

    right: np.ndarray
    noise: np.ndarray
    largest: np.ndarray

    @classmethod
    def of(
        cls, starts: Sequence[np.ndarray], right: np.ndarray, eps: float, min_points: int
    ) -> "Failures":
        found = [dbscan(xy, eps, min_points) for xy in starts]
        noise = [100 * int(lone.sum()) / len(lone) for _, lone in found]
        largest = [100 * int(np.bincount(labels).max()) / len(labels) for labels, _ in found]
        return cls(right, np.array(noise), np.array(largest))

    def summary(self) -> dict[str, dict[str, float | None]]:
        """The share of wrong runs that began each way. That of right runs is the control."""
        starts = {"noisy_start": self.noise > NOISY, "crowded_start": self.largest > CROWDED}
        return {
            name: {"runs": int(runs.sum())}
            | {
                start: 100 * float(began[runs].mean()) if runs.any() else None
                for start, began in starts.items()
            }
            for name, runs in (("wrong", ~self.right), ("right", self.right))
        }
