"""What the user can say about a recording where its files leave it open."""

import math
from dataclasses import dataclass

from swarmlead.errors import InputError


@dataclass(frozen=True)
class ReadOptions:
    fps: float | None = None
    bodypart: str | None = None
    min_confidence: float | None = None
    topic: str | None = None
    time_column: str | None = None
    id_column: str | None = None
    x_column: str | None = None
    y_column: str | None = None
    date_order: str | None = None
    decimal: str | None = None
    resample: float | None = None  # 0 keeps every clock as it is
    max_gap: float | None = None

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
