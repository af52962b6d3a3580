"""How large a recording may be."""

from typing import SupportsFloat

from swarmlead.errors import InputError

MOST_SAMPLES = 50_000_000
MOST_BYTES = 4_000_000_000  # of one file; a bag may be larger, as most of it is passed over
MOST_CELLS = 500_000_000  # of a tracker's array, with every body part and every gap


def check_size(count: SupportsFloat, what: str = "samples", limit: int = MOST_SAMPLES) -> None:
    if float(count) > limit:
        raise InputError(
            f"{count:,.0f} {what} are too many (the limit is {limit:,}): split the recording"
        )
