"""Checks on the files that a command is about to write."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from swarmlead.errors import InputError


def check_outputs(
    inputs: Sequence[Path],
    table: Path | None,
    figures: Iterable[Path | None],
    animation: Path | None = None,
) -> list[Path]:
    """Refuse, before long work begins, what cannot or must not be written. Return the rest."""
    from swarmlead.files import check_writable

    pictures = [figure for figure in figures if figure]
    outputs = [path for path in (table, *pictures, animation) if path]
    for place, path in enumerate(outputs):
        if path.exists() and any(file.exists() and path.samefile(file) for file in inputs):
            raise InputError(f"writing {path} would overwrite an input")
        if any(path.resolve() == earlier.resolve() for earlier in outputs[:place]):
            raise InputError(f"{path} is given for two outputs")
    if table:
        check_writable(table)
    for picture in pictures:
        from swarmlead.plots.style import check_figure_path

        check_figure_path(picture)
    if animation:
        from swarmlead.plots.animation import check_animation_path

        check_animation_path(animation)
    return outputs
