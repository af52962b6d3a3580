"""`swarmlead study`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from swarmlead_cli import options
from swarmlead_cli.output import progress_bar, report


def study(
    out: Annotated[Path, Option(help="The folder for results.")] = Path("swarmlead-study"),
    full: Annotated[
        bool, Option("--full", help="The paper's protocol: 400 generations and 10 repeats.")
    ] = False,
    repeats: Annotated[int | None, Option(help="[default: 1; 10 with --full]")] = None,
    trials: Annotated[int, Option(help="Test trials for each champion.")] = 100,
    methods: Annotated[str, Option(help="Trainers to set beside the baseline.")] = "ga,cma",
    sizes: Annotated[str, Option(help="Swarm sizes.")] = "50,100",
    shares: Annotated[str, Option(help="Percentages of leaders.")] = "4,8,12,16,20,24",
    scenario: options.ScenarioName = "rally",
    steps: options.Steps = None,
    seed: options.Seed = 0,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    as_json: options.Json = False,
) -> None:
    """Run the paper's experiment. If it is stopped, the same command resumes it."""
    from swarmlead.lead.study import run_study
    from swarmlead.lead.study_tables import cell_rows, markdown_tables, write_tables
    from swarmlead.plots.study import plot_study
    from swarmlead.settings import build

    with progress_bar("Jobs") as progress:
        results = run_study(
            out,
            scenario,
            full=full,
            methods=options.words(methods),
            sizes=build(tuple[int, ...], options.words(sizes), "sizes"),
            shares=build(tuple[float, ...], options.words(shares.replace("%", "")), "shares"),
            repeats=repeats,
            trials=trials,
            steps=steps,
            seed=seed,
            workers=workers,
            cluster=cluster,
            progress=progress,
        )
    write_tables(results, out)
    plot_study(results, out)
    report(
        as_json,
        {"folder": str(out), "cells": cell_rows(results)},
        f"{markdown_tables(results)}Tables, t-tests, figures and champions are in {out}.",
    )
