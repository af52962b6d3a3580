"""What an operator tells an observer: evidence of stated reliability, never an order."""

import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from swarmlead.errors import InputError
from swarmlead.recordings.recording import listed
from swarmlead.settings import Settings, bounded, build

RELIABILITY = 0.8


@dataclass(frozen=True)
class Hint(Settings):
    """A mark on one agent. `time` is when it was made, on the recording's clock."""

    id: str
    leads: bool = True
    reliability: float = bounded(RELIABILITY, 0.5, 0.999)
    time: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "id", str(self.id))
        if self.time is not None and not math.isfinite(self.time):
            raise InputError(f"the time of the hint on '{self.id}' is {self.time}")

    def odds(self, chance: float) -> float:
        """The factor on the agent's odds of leading, where any one agent leads with `chance`.

        Picking a leader out of a crowd says much: with no other evidence, the agent's probability
        becomes the reliability. Clearing one agent of many says little.
        """
        right = self.reliability / (1 - self.reliability)
        return right * max(1 / chance - 1, 1) if self.leads else 1 / right


def parse_hints(
    leads: Iterable[str], follows: Iterable[str], reliability: float, ids: Collection[str]
) -> list[Hint]:
    """Read marks spelt `ID` or `ID@TIME`, for agents that lead and agents that do not."""
    hints = []
    for verdict, marks in ((True, leads), (False, follows)):
        for mark in marks:
            name, time = mark, None
            if mark not in ids and "@" in mark:
                name, _, text = mark.rpartition("@")
                time = build(float, text, f"the time in '{mark}'")
            hints.append(Hint(name if name in ids else name.strip(), verdict, reliability, time))
    check_hints(hints, ids)
    return hints


def check_hints(hints: Iterable[Hint], ids: Collection[str]) -> None:
    """Refuse a hint on an agent that the recording lacks."""
    known = set(ids)
    for hint in hints:
        if hint.id not in known:
            raise InputError(f"a hint names '{hint.id}', but the recording's ids are {listed(ids)}")
