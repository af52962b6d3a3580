"""The arguments of every command that reads a recording."""

import functools
import inspect
import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

if TYPE_CHECKING:
    from swarmlead.recordings.recording import Recording

Files = Annotated[
    list[Path],
    Argument(metavar="FILE...", help="A recording, or the files that together make one."),
]

_OPTIONS: dict[str, tuple[Any, str, str]] = {
    "fps": (float, "RATE", "Frames a second, if the file does not say or is wrong."),
    "bodypart": (str, "NAME", "The body part to follow.  [default: the mean of all]"),
    "min_confidence": (float, "P", "Set aside body parts with a lower likelihood or score."),
    "topic": (str, "PATTERN", "The topics of a bag to read, such as '/*/odom'."),
    "time_column": (str, "NAME", "A table's column of times."),
    "id_column": (str, "NAME", "A table's column of individuals."),
    "x_column": (str, "NAME", "A table's column of x or longitude."),
    "y_column": (str, "NAME", "A table's column of y or latitude."),
    "date_order": (str, "dmy|mdy|ymd", "How to read a date such as 01/02/2024."),
    "decimal": (str, "point|comma", "How to read a number such as 1,234."),
    "resample": (float, "RATE", "A common clock's rate; 0 for none.  [default: if clocks differ]"),
    "max_gap": (float, "TIME", "The longest gap to bridge when clocks are resampled."),
}


@dataclass(frozen=True)
class Reading:
    """The reading options that the user gave."""

    options: dict[str, Any]

    def load(self, files: Sequence[Path]) -> "Recording":
        """Read the files, and say on standard error what was read."""
        from swarmlead.recordings.load import load_recording

        recording = load_recording(files, **self.options)
        logging.getLogger("swarmlead").info("Read %s.", recording.summary())
        return recording


def with_reading_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the reading options, gathered in its parameter `reading`."""

    @functools.wraps(command)
    def gather(**arguments: Any) -> None:
        options = {name: arguments.pop(name) for name in _OPTIONS}
        command(reading=Reading(options), **arguments)

    own = inspect.signature(command, eval_str=True).parameters.values()
    parameters = [parameter for parameter in own if parameter.name != "reading"]
    for name, (kind, metavar, text) in _OPTIONS.items():
        option = Annotated[kind | None, Option(metavar=metavar, help=text)]  # type: ignore[valid-type]
        parameters.append(
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=option)
        )
    gather.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    gather.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return gather
