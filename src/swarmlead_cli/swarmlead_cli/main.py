"""The `swarmlead` command: finds the subcommands, and turns errors into messages."""

import gc
import importlib
import json
import logging
import pkgutil
import sys

import typer

from swarmlead.errors import InputError
from swarmlead_cli import commands


def build_app() -> typer.Typer:
    """Each module in `commands` defines a function, or a Typer group, of its own name."""
    app = typer.Typer(
        help="Steer a swarm with learned leaders, and name the leaders of any swarm.",
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,  # Rich's help would double the start-up time
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    for module in pkgutil.iter_modules(commands.__path__):
        command = getattr(
            importlib.import_module(f"{commands.__name__}.{module.name}"), module.name
        )
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=module.name)
        else:
            app.command(module.name)(command)
    return app


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(record.getMessage(), file=sys.stderr)  # looked up late: progress bars replace it


def main() -> None:
    gc.set_threshold(100_000)  # imports make many objects and no garbage
    log = logging.getLogger("swarmlead")
    log.setLevel(logging.INFO)
    log.handlers, log.propagate = [_Notes()], False
    try:
        build_app()(prog_name="swarmlead")
    except (InputError, OSError, MemoryError) as error:
        cause = str(error) or "out of memory"
        if isinstance(error, OSError) and error.filename:
            cause = f"{error.filename}: {error.strerror}"
        print(f"error: {cause}", file=sys.stderr)
        if "--json" in sys.argv:
            print(json.dumps({"error": cause}))
        sys.exit(2)
    finally:
        gc.freeze()  # spares the exit a walk through all of Numba
