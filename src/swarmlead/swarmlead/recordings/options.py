"""What the user can say about a recording where its files leave it open."""

import math
from dataclasses import dataclass, field
from typing import Any

from swarmlead.errors import InputError


def _option(placeholder: str, description: str) -> Any:
    return field(default=None, metadata={"placeholder": placeholder, "description": description})


@dataclass(frozen=True)
class ReadOptions:
    """The command line's options and the replay node's parameters are made from these fields."""

    fps: float | None = _option("RATE", "Frames a second, if the file does not say or is wrong.")
    bodypart: str | None = _option("NAME", "The body part to follow. Unset: the mean of all.")
    min_confidence: float | None = _option("P", "Set aside body parts with a lower score.")
    topic: str | None = _option("PATTERN", "The topics of a bag to read, such as '/*/odom'.")
    time_column: str | None = _option("NAME", "A table's column of times.")
    id_column: str | None = _option("NAME", "A table's column of individuals.")
    x_column: str | None = _option("NAME", "A table's column of x or longitude.")
    y_column: str | None = _option("NAME", "A table's column of y or latitude.")
    date_order: str | None = _option("dmy|mdy|ymd", "How to read a date such as 01/02/2024.")
    decimal: str | None = _option("point|comma", "How to read a number such as 1,234.")
    resample: float | None = _option(
        "RATE", "A common clock's rate; 0 for none. Unset: only if clocks differ."
    )
    max_gap: float | None = _option("TIME", "The longest gap to bridge when clocks are resampled.")

    def __post_init__(self) -> None:
        for name in ("fps", "max_gap"):
            value = getattr(self, name)
            if value is not None and not 0 < value < math.inf:
                raise InputError(f"{name} is {value}, but must be a positive number")
        for name in ("min_confidence", "resample"):
            value = getattr(self, name)
            if value is not None and not 0 <= value < math.inf:
                raise InputError(f"{name} is {value}, but must be 0 or more")
        if self.date_order not in (None, "dmy", "mdy", "ymd"):
            raise InputError(f"date order is '{self.date_order}', but must be dmy, mdy or ymd")
        if self.decimal not in (None, "point", "comma"):
            raise InputError(f"decimal is '{self.decimal}', but must be point or comma")
