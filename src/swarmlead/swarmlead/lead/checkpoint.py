"""A training run's progress, as plain data.

The searches are deterministic, so telling a new one the same costs rebuilds it exactly.
"""

import dataclasses
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from swarmlead.errors import InputError
from swarmlead.files import write_text
from swarmlead.settings import read_json

VERSION = 1
_MAX_BYTES = 100_000_000


@dataclass(frozen=True)
class Checkpoint:
    format: Literal["swarmlead-checkpoint"]
    settings: dict[str, Any]
    costs: tuple[tuple[float, ...], ...] = ()  # of each generation's candidates
    curve: tuple[tuple[float, float], ...] = ()  # each generation's least and median error
    # Where the search stood, in case another version of its library would not replay.
    favourite: tuple[float, ...] = ()
    step_size: float = 0.0

    def save(self, path: Path) -> None:
        write_text(path, json.dumps({"version": VERSION, **dataclasses.asdict(self)}))


def open_checkpoint(path: Path | None, settings: dict[str, Any]) -> Checkpoint:
    """Read the checkpoint of a run with these settings, or begin one."""
    if path is None or not path.exists():
        return Checkpoint("swarmlead-checkpoint", settings)
    checkpoint = read_json(Checkpoint, path, VERSION)
    require_same(path, checkpoint.settings, settings)
    if len(checkpoint.costs) != len(checkpoint.curve) or any(
        len(costs) != settings["population"] for costs in checkpoint.costs
    ):
        raise InputError(f"{path} is damaged: its costs do not match its population")
    return checkpoint


def require_same(path: Path, stored: Any, wanted: Any, where: str = "") -> None:
    """Refuse to mix two runs. A setting that the file's release did not have is let pass."""
    if isinstance(stored, dict) and isinstance(wanted, dict):
        for key in (key for key in wanted if key in stored):
            require_same(path, stored[key], wanted[key], f"{where}.{key}".lstrip("."))
    elif isinstance(stored, list) and isinstance(wanted, list | tuple):
        require_same(path, len(stored), len(wanted), f"the length of {where}")
        for one, other in zip(stored, wanted, strict=True):
            require_same(path, one, other, where)
    elif stored != wanted:
        raise InputError(
            f"{path} belongs to a run in which {where} was {stored}, not {wanted}; "
            "repeat that run's options, choose another output, or delete the file"
        )
