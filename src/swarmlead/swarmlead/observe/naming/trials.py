"""Sum up separate trials by individual."""

import statistics
from collections.abc import Iterable
from typing import NamedTuple

from swarmlead.observe.naming.verdict import Verdict


class Record(NamedTuple):
    """One individual over the trials in which it was judged."""

    id: str
    probability: float  # the mean, and so the share of those trials that it is expected to have led
    trials: int
    named: int
    first: int


def sum_up(verdicts: Iterable[Verdict]) -> list[Record]:
    """Likeliest first. The same id is taken to be the same individual."""
    seen: dict[str, list[tuple[float, bool, bool]]] = {}
    for verdict in verdicts:
        named = set(verdict.leaders)
        for place, (name, probability) in enumerate(verdict.ranking):
            seen.setdefault(name, []).append((probability, name in named, place == 0))
    records = []
    for name, trials in seen.items():
        chances, times_named, firsts = zip(*trials, strict=True)
        mean = statistics.fmean(chances)
        records.append(Record(name, mean, len(trials), sum(times_named), sum(firsts)))
    return sorted(records, key=lambda record: -record.probability)
