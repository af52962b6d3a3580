"""The arguments of every command that reads a recording."""

import functools
import inspect
import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from swarmlead.recordings.options import ReadOptions

if TYPE_CHECKING:
    from swarmlead.recordings.recording import Recording

Files = Annotated[
    list[Path],
    Argument(metavar="FILE...", help="A recording, or the files that together make one."),
]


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
        options = {field.name: arguments.pop(field.name) for field in fields(ReadOptions)}
        command(reading=Reading(options), **arguments)

    own = inspect.signature(command, eval_str=True).parameters.values()
    parameters = [parameter for parameter in own if parameter.name != "reading"]
    for field in fields(ReadOptions):
        name, kind, about = field.name, field.type, field.metadata
        option = Annotated[kind, Option(metavar=about["placeholder"], help=about["description"])]  # type: ignore[valid-type]
        parameters.append(
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=option)
        )
    gather.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    gather.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return gather
