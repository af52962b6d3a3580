"""CSV that a spreadsheet shows as text and never runs as a formula."""

import csv
import re
from collections.abc import Iterable
from pathlib import Path

from swarmlead.files import atomic_path

_FORMULA = re.compile(r"(?![-+]\d+(\.\d+)?\Z)'*\s*[-=+@\t\r]")


def safe_text(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would evaluate."""
    return f"'{text}" if _FORMULA.match(text) else text


def original_text(text: str) -> str:
    """Undo `safe_text`."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text[1:]) else text


def write_csv(path: str | Path, header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    """Write a table atomically, with every text cell made safe."""
    with atomic_path(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(map(safe_text, header))
        for row in rows:
            writer.writerow(safe_text(cell) if isinstance(cell, str) else cell for cell in row)
