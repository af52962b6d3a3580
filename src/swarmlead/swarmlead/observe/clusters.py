"""The cluster observer, fed one frame at a time: which cluster holds the leader?"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from swarmlead.errors import InputError
from swarmlead.observe.belief import Belief, check_hint_count, heaviest
from swarmlead.observe.dbscan import check_setting, dbscan
from swarmlead.observe.hints import Hint
from swarmlead.observe.hulls import convex_hulls
from swarmlead.observe.lineage import LONE, Lineage
from swarmlead.observe.seats import Seats

_FARTHEST = 1e12  # radii from the origin; beyond that, rounding is a good part of a radius


@dataclass(frozen=True, eq=False)
class Clusters:
    """What the observer makes of one frame. Each array has a row for each agent present."""

    ids: np.ndarray
    positions: np.ndarray
    cluster: np.ndarray  # lasting numbers from 1 up, or LONE for a noise point
    probability: np.ndarray  # of being the leader; sums to 1
    likeliest: np.ndarray  # the rows of the likeliest cluster, which may be a lone point

    @property
    def likeliest_probability(self) -> float:
        return min(float(self.probability[self.likeliest].sum()), 1.0)

    @property
    def likeliest_cluster(self) -> int:
        return int(self.cluster[self.likeliest[0]]) if len(self.likeliest) else LONE

    def totals(self) -> dict[int, float]:
        """Each cluster's probability by its number. The rest lies with the lone points."""
        grouped = self.cluster != LONE
        numbers, places = np.unique(self.cluster[grouped], return_inverse=True)
        totals = np.minimum(np.bincount(places, self.probability[grouped]), 1.0)
        return dict(zip(numbers.tolist(), totals.tolist(), strict=True))

    def hulls(self) -> dict[int, np.ndarray]:
        """Each cluster's convex hull by its number, as corners in anticlockwise order."""
        grouped = self.cluster != LONE
        return convex_hulls(self.positions[grouped], self.cluster[grouped])

    def likeliest_hull(self) -> np.ndarray:
        members = self.positions[self.likeliest]
        return convex_hulls(members, np.zeros(len(members), int)).get(0, members)


class ClusterObserver:
    """Clusters each frame with DBSCAN, and carries the leader's probability between frames.

    `eps` is in the positions' unit. Agents may come and go.
    """

    def __init__(self, eps: float, min_points: int = 3) -> None:
        check_setting(eps, min_points)
        self.eps, self.min_points = float(eps), int(min_points)
        self.reach = _FARTHEST * self.eps  # a position beyond it counts as absent
        self._seats, self._belief, self._lineage = Seats(), Belief(), Lineage()
        self._hints: list[Hint] = []
        self._waiting: dict[str, list[Hint]] = {}
        self._last: Clusters | None = None
        self._last_seats: np.ndarray | None = None
        self._last_partition = b""

    @property
    def hints(self) -> tuple[Hint, ...]:
        return tuple(self._hints)

    def add_hint(self, hint: Hint) -> None:
        """Weigh a hint in the next frame that shows its agent, as evidence beside all earlier."""
        check_hint_count(len(self._hints) + 1)
        self._hints.append(hint)
        self._waiting.setdefault(hint.id, []).append(hint)
        self._last = None

    def set_hint(self, hint: Hint) -> None:
        """Make this the only hint on its agent."""
        if [given for given in self._hints if given.id == hint.id] != [hint]:
            self.withdraw_hint(hint.id)
            self.add_hint(hint)

    def withdraw_hint(self, agent: object) -> None:
        """From the next frame on, answer as if no hint on this agent had ever been given."""
        self._hints = [hint for hint in self._hints if hint.id != str(agent)]
        self._waiting.pop(str(agent), None)
        self._belief.unfold(str(agent))
        self._last = None

    def update(self, ids: ArrayLike, positions: ArrayLike) -> Clusters:
        """Take in the next frame: one id and one x, y for each agent. NaN means absent."""
        names, xy = self._present(np.array(ids), np.array(positions, float, order="C"))
        if not len(names):
            return Clusters(names, xy, np.empty(0, int), np.empty(0), np.empty(0, int))
        seats, fresh = self._seats.take(names)
        labels, noise = dbscan(xy, self.eps, self.min_points)
        partition = labels.tobytes() + noise.tobytes()
        unchanged = seats is self._last_seats and partition == self._last_partition
        if unchanged and self._last is not None:
            return replace(self._last, positions=xy)
        capacity = self._seats.capacity
        self._belief.share(capacity, seats, fresh, labels)
        rows = {str(name): row for row, name in enumerate(names.tolist() if self._hints else ())}
        for name in [name for name in self._waiting if name in rows]:
            for hint in self._waiting.pop(name):
                self._belief.fold(hint, seats[labels == labels[rows[name]]], len(seats))
        probability = self._belief.probabilities(seats, labels, rows)
        likeliest = np.flatnonzero(labels == heaviest(probability, labels))
        numbers = self._lineage.number(capacity, seats, fresh, labels, noise)
        for shared in (names, numbers, probability, likeliest):
            shared.flags.writeable = False  # later frames may return the same arrays
        self._last_seats, self._last_partition = seats, partition
        self._last = Clusters(names, xy, numbers, probability, likeliest)
        return self._last

    def _present(self, ids: np.ndarray, xy: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if not (ids.size or xy.size):
            return ids, xy.reshape(0, 2)
        if ids.ndim != 1 or xy.shape != (len(ids), 2):
            raise InputError(f"{ids.size} ids need positions of shape ({ids.size}, 2): {xy.shape}")
        if abs(xy).max() < self.reach:
            return ids, xy
        usable = (abs(xy) < self.reach).all(axis=1)
        return ids[usable], xy[usable]
