"""`swarmlead simulate flock`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from swarmlead.errors import InputError
from swarmlead_cli import options
from swarmlead_cli.output import progress_bar, report
from swarmlead_cli.writing import check_outputs

LeaderPath = Annotated[
    str | None,
    Option(metavar="literal|sinusoid|random", help="How leaders move.  [default: the scenario's]"),
]


def flock(
    out: Annotated[Path | None, Option(help="The CSV to write: t, id, x, y and heading.")] = None,
    animation: Annotated[Path | None, Option(help="The GIF to write.")] = None,
    path: LeaderPath = None,
    scenario: options.ScenarioName = "flock",
    agents: options.Agents = None,
    leaders: options.Leaders = None,
    steps: options.Steps = None,
    spread: options.Spread = None,
    policy: Annotated[str, Option(hidden=True)] = "baseline",
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """A flock follows leaders that ignore it. Lengths are in the scenario's units."""
    from swarmlead.recordings.recording import listed
    from swarmlead.swarm.flock import simulate_flock

    if policy != "baseline":
        raise InputError("a flock's leaders have no policy; --path says how they move")
    outputs = check_outputs([Path(scenario)], out, [], animation)
    sizes = {"agents": agents, "leaders": leaders, "steps": steps}
    with progress_bar("Simulating") as progress:
        run = simulate_flock(
            scenario, seed=seed, path=path, spread=spread, progress=progress, **sizes
        )
    if out:
        from swarmlead.recordings.tidy import write_tidy

        write_tidy(out, run.recording(), heading=run.poses[..., 2])
    if animation:
        from swarmlead.plots.flock import animate_flock

        with progress_bar("Drawing") as progress:
            animate_flock(run, animation, progress)
    written = " and ".join(map(str, outputs))
    report(
        as_json,
        {"leaders": run.leader_ids, "agents": run.scenario.agents, "steps": run.scenario.steps},
        f"{run.scenario.agents:,} agents flocked for {run.scenario.steps:,} steps. "
        f"Leaders: {listed(run.leader_ids) or 'none'}.\n"
        + (f"Wrote {written}." if written else "--out and --animation keep the run."),
    )
