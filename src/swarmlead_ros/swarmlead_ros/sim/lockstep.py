"""Whom a simulator in lockstep is waiting for."""

from collections.abc import Mapping


class Lockstep:
    """Each party may lag some steps behind. One that times out is left behind until it answers."""

    def __init__(self, allowed_lags: Mapping[str, int]) -> None:
        self._allowed_lags = allowed_lags
        self._needed_at = dict.fromkeys(allowed_lags, 0)  # the first step that waits for each

    @property
    def holds_back(self) -> bool:
        """Whether anybody is waited for at all."""
        return bool(self._needed_at)

    def heard(self, party: str, step: int) -> None:
        """Note that a party has dealt with this step."""
        if party in self._allowed_lags:
            needed_at = step + 1 + self._allowed_lags[party]
            self._needed_at[party] = max(needed_at, self._needed_at.get(party, 0))

    def awaited(self, step: int) -> list[str]:
        """The parties that must answer before this step ends."""
        return [party for party, needed_at in self._needed_at.items() if needed_at <= step]

    def left_behind(self, party: str) -> bool:
        return party in self._allowed_lags and party not in self._needed_at

    def give_up(self, step: int) -> None:
        for party in self.awaited(step):
            del self._needed_at[party]
