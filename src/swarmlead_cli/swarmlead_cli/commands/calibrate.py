"""`swarmlead calibrate`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from swarmlead_cli import options
from swarmlead_cli.output import progress_bar, report


def calibrate(
    out: Annotated[Path, Option(metavar="FILE.npz", help="Where to write the model.")],
    runs: Annotated[
        int | None,
        Option(max=100_000, help="Swarms to simulate.  [default: as for the shipped model]"),
    ] = None,
    seed: options.Seed = 0,
    workers: options.Workers = None,
    as_json: options.Json = False,
) -> None:
    """Rebuild the model that `identify` uses, from simulated swarms of many kinds."""
    from swarmlead.calibration import training
    from swarmlead.files import check_writable

    check_writable(out)
    runs = training.RUNS if runs is None else runs
    with progress_bar("Calibrating") as progress:
        training.calibrate(runs, seed, workers, progress).save(out)
    text = f"Wrote {out}, fitted to {runs:,} swarms. Use it with `identify --model {out}`."
    report(as_json, {"out": str(out), "runs": runs, "seed": seed}, text)
