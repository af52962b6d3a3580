"""`swarmlead tune`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from swarmlead.errors import InputError
from swarmlead_cli import options
from swarmlead_cli.output import progress_bar, report
from swarmlead_cli.reading import Reading, with_reading_options
from swarmlead_cli.simulate_flock import LeaderPath
from swarmlead_cli.writing import check_outputs

if TYPE_CHECKING:
    from swarmlead.observe.known import Span
    from swarmlead.observe.scoring import Score
    from swarmlead.observe.tuning import Tuning

_COLUMNS = ("accuracy", "mean_size", "chance", "largest_accuracy", "named_is_largest")


@with_reading_options
def tune(
    reading: Reading,
    files: Annotated[
        list[Path] | None,
        Argument(metavar="[FILE]...", help="Recordings, one run each.  [default: simulate flocks]"),
    ] = None,
    truth: Annotated[
        Path | None, Option(help="A YAML or JSON file that maps recordings to their leaders.")
    ] = None,
    leader: Annotated[
        list[str] | None, Option(metavar="ID", help="Who leads in every FILE. Repeatable.")
    ] = None,
    method: Annotated[
        str, Option(metavar="grid|pso", help="Every setting, or the paper's particle swarm.")
    ] = "grid",
    objective: Annotated[
        str, Option(metavar="paper|compact", help="Accuracy, or its gain over a blind pick.")
    ] = "paper",
    max_eps: Annotated[
        float | None, Option(help="The widest of 80 radii.  [default: 80, or from the data]")
    ] = None,
    max_min_points: Annotated[int, Option(help="The largest min_points to try.")] = 10,
    eps: Annotated[float | None, Option(help="Hold eps at this value.")] = None,
    min_points: Annotated[int | None, Option(help="Hold min_points at this value.")] = None,
    runs: Annotated[
        int | None, Option(help="Flocks to search on; as many fresh ones follow.  [default: 100]")
    ] = None,
    scenario: Annotated[
        str | None, Option(metavar="NAME|FILE", help="The flock to simulate.  [default: flock]")
    ] = None,
    path: LeaderPath = None,
    agents: options.Agents = None,
    leaders: options.Leaders = None,
    steps: options.Steps = None,
    spread: options.Spread = None,
    out: Annotated[Path | None, Option(help="A CSV with every setting's scores.")] = None,
    plot: Annotated[Path | None, Option(help="Draw the cost surface.")] = None,
    failures: Annotated[Path | None, Option(help="Draw how right and wrong runs began.")] = None,
    seed: options.Seed = 0,
    workers: options.Workers = None,
    as_json: options.Json = False,
) -> None:
    """Find the cluster observer's best eps and min_points, on flocks or on your recordings."""
    from swarmlead.recordings.load import files_of

    flock = {"runs": runs, "scenario": scenario, "path": path, "spread": spread}
    flock |= {"agents": agents, "leaders": leaders, "steps": steps}
    given: dict[str, Any] = {name: value for name, value in flock.items() if value is not None}
    search: dict[str, Any] = {"method": method, "objective": objective, "seed": seed}
    search |= {"max_eps": max_eps, "max_min_points": max_min_points, "workers": workers}
    search |= {"eps": eps, "min_points": min_points}
    known = _known_leaders(files or [], truth, leader or [])
    if known and given:
        raise InputError(
            f"--{next(iter(given))} is for simulated flocks; recordings take --truth or --leader"
        )
    inputs = [*files_of(list(known)), truth or Path(scenario or "")]
    outputs = check_outputs(inputs, out, [plot, failures])
    with progress_bar("Frames") as progress:
        if known:
            from swarmlead.observe.known import load_cases
            from swarmlead.observe.tuning import tune_recordings

            cases = load_cases(known, lambda file: reading.load([file]))
            tuning = tune_recordings(cases, progress=progress, **search)
        else:
            from swarmlead.flock_study import tune_flock

            tuning = tune_flock(progress=progress, **given, **search)
    if out:
        from swarmlead.recordings.spreadsheet import write_csv

        rows = (
            (float(f"{radius:.12g}"), count, *(round(getattr(score, name), 4) for name in _COLUMNS))
            for radius, count, score in tuning.settings()
        )
        write_csv(out, ("eps", "min_points", *_COLUMNS), rows)
    if plot or failures:
        from swarmlead.plots.tuning import plot_failures, plot_surface

        if plot:
            plot_surface(tuning, plot)
        if failures:
            plot_failures(tuning, failures)
    lines = _describe(tuning, "held out" if known else "fresh")
    report(as_json, tuning.summary(), "\n".join(lines + [f"Wrote {file}." for file in outputs]))


def _known_leaders(
    files: list[Path], truth: Path | None, leaders: list[str]
) -> "dict[Path, list[Span]]":
    if not (files or truth or leaders):
        return {}
    if bool(truth) == bool(leaders) or not (truth or files):
        raise InputError("say who leads the recordings: --truth FILE, or FILE... --leader ID")
    if not truth:
        return {file: [(None, None, tuple(leaders))] for file in files}
    from swarmlead.observe.known import read_truth

    return read_truth(truth, files)


def _row(name: str, score: "Score") -> str:
    interval = "{:.0f}-{:.0f}%".format(*score.interval)
    return (
        f"{name:<9}{score.runs:>6,}{score.accuracy:>9.1f}%{interval:>14}{score.mean_size:>14.1f}"
        f"{score.chance:>11.1f}%{score.largest_accuracy:>16.1f}%"
    )


def _describe(tuning: "Tuning", others: str) -> list[str]:
    summary, score = tuning.summary(), tuning.searched
    choice = f": the best of {summary['settings']} settings by the {summary['objective']} objective"
    searched = summary["settings"] > 1
    lines = [
        f"eps {tuning.eps:.6g}, min_points {tuning.min_points}{choice * searched}.",
        "           runs  accuracy  95% interval  cluster size  blind pick  largest cluster",
        _row("searched", score),
        _row(others, tuning.fresh) if tuning.fresh else "With one recording, none can be held out.",
        f"The named cluster was simply the largest in {score.named_is_largest:.0f}% of runs.",
    ]
    lines += [
        f"Of {began['runs']:,} {verdict} answers, {began['noisy_start']:.0f}% began with over 13% "
        f"noise, and {began['crowded_start']:.0f}% with a cluster of over 60%."
        for verdict, began in summary["failures"].items()
        if began["runs"] and summary["failures"]["wrong"]["runs"]
    ]
    judged = tuning.fresh or score
    if judged.interval[0] <= judged.chance:
        lines.append("These runs do not show that it beats a blind pick of as many agents.")
    if tuning.search.objective == "paper" and searched and score.chance > 50:
        lines.append("This setting wins by naming many; --objective compact rewards naming few.")
    return lines
