"""`swarmlead simulate`."""

from pathlib import Path
from typing import Annotated

from typer import Option, Typer

from swarmlead_cli import options
from swarmlead_cli.output import progress_bar, report
from swarmlead_cli.simulate_flock import flock
from swarmlead_cli.writing import check_outputs

simulate = Typer(help="Simulate one run and write its trajectories.", no_args_is_help=True)


@simulate.command()
def rally(
    out: Annotated[Path | None, Option(help="The CSV to write: t, id, x, y and heading.")] = None,
    animation: Annotated[Path | None, Option(help="The GIF to write.")] = None,
    policy: options.PolicyName = None,
    scenario: options.ScenarioName = "rally",
    agents: options.Agents = None,
    leaders: options.Leaders = None,
    steps: options.Steps = None,
    spread: options.Spread = None,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Leaders bring a swarm to a goal. Lengths are in the scenario's units, and times in steps."""
    check_outputs([Path(scenario), Path(policy or scenario)], out, [], animation)
    from swarmlead.lead import rally

    changes = {"agents": agents, "leaders": leaders, "steps": steps, "spread": spread}
    with progress_bar("Simulating") as progress:
        run = rally.simulate(scenario, policy, seed=seed, progress=progress, **changes)
    if out:
        from swarmlead.recordings.tidy import write_tidy

        write_tidy(out, run.recording(), heading=run.poses[..., 2])
    if animation:
        from swarmlead.plots.rally import animate_rally

        with progress_bar("Drawing") as progress:
            animate_rally(run, animation, progress)
    names, score = [str(leader) for leader in run.leaders], run.score
    shown = ", ".join(names[:20]) + " and more" * (len(names) > 20)
    written = " and ".join(str(path) for path in (out, animation) if path)
    report(
        as_json,
        {
            "leaders": names,
            "goal": run.goal,
            "percent_reached": score.percent_reached,
            "error": score.error,
        },
        f"{score.percent_reached:.0f}% of followers reached the goal, with error E "
        f"{score.error:.1f}. Leaders: {shown or 'none'}.\n"
        + (f"Wrote {written}." if written else "--out and --animation keep the run."),
    )


simulate.command()(flock)
