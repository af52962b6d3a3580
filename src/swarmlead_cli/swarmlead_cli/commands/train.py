"""`swarmlead train`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from swarmlead_cli import options
from swarmlead_cli.output import progress_bar, report
from swarmlead_cli.writing import check_outputs


def train(
    out: Annotated[Path, Option(help="The policy file to write.")] = Path("policy.json"),
    scenario: Annotated[
        list[str] | None,
        Option(metavar="NAME|FILE", help="Repeat to train on several.  [default: rally]"),
    ] = None,
    agents: options.Agents = None,
    leaders: options.Leaders = None,
    steps: options.Steps = None,
    spread: options.Spread = None,
    method: Annotated[
        str, Option(metavar="cma|ga", help="CMA-ES, or the paper's evolution.")
    ] = "cma",
    inputs: Annotated[
        str | None,
        Option(help="Names between commas, or 'paper'.  [default: all; the paper's for ga]"),
    ] = None,
    hidden_units: Annotated[int | None, Option(help="[default: 4; 6 for ga]")] = None,
    generations: Annotated[int | None, Option(help="[default: 200; 400 for ga]")] = None,
    population: Annotated[int | None, Option(help="[default: 16; 15 for ga]")] = None,
    episodes: Annotated[
        int | None, Option(help="For each candidate in a generation.  [default: 2; 1 for ga]")
    ] = None,
    episode_steps: Annotated[
        int | None, Option(help="Their length.  [default: 3000; the scenario's for ga]")
    ] = None,
    step_size: Annotated[
        float | None, Option(help="Of mutations.  [default: 1, or 0.3 from a policy; 0.1 for ga]")
    ] = None,
    trials: Annotated[int, Option(help="Full-length trials for each finalist.")] = 100,
    early_stop: Annotated[
        bool | None, Option(help="End once over 99% reach the goal.  [default: on; off for ga]")
    ] = None,
    start_from: Annotated[
        str | None, Option(metavar="POLICY", help="Refine this policy instead of starting anew.")
    ] = None,
    plot: Annotated[Path | None, Option(help="Draw the learning curve in this file.")] = None,
    seed: options.Seed = 0,
    workers: options.Workers = None,
    as_json: options.Json = False,
) -> None:
    """Evolve a leader policy. If it is stopped, the same command resumes it."""
    check_outputs([Path(name) for name in scenario or ()], out, [plot])
    from swarmlead.lead import training
    from swarmlead.lead.inputs import PAPER_INPUTS

    names = None if inputs is None else options.words(inputs)
    checkpoint = out.with_name(f"{out.name}.checkpoint")
    with progress_bar("Training") as progress:
        policy = training.train(
            scenario or "rally",
            agents=agents,
            leaders=leaders,
            steps=steps,
            spread=spread,
            method=method,
            inputs=PAPER_INPUTS if names == ["paper"] else names,
            hidden_units=hidden_units,
            generations=generations,
            population=population,
            episodes=episodes,
            episode_steps=episode_steps,
            step_size=step_size,
            trials=trials,
            early_stop=early_stop,
            seed=seed,
            start_from=start_from,
            checkpoint=checkpoint,
            workers=workers,
            progress=progress,
        )
    policy.save(out)
    checkpoint.unlink(missing_ok=True)
    if plot:
        from swarmlead.plots.learning import plot_learning_curve

        plot_learning_curve(policy, plot)
    done, reached = len(policy.training["curve"]), policy.training["percent_reached"]
    report(
        as_json,
        {"policy": str(out), "generations": done, "selection_percent_reached": reached},
        f"Wrote {out} after {done} generations. It brought {reached:.1f}% to the goal in the "
        "trials that chose it; `swarmlead evaluate` scores it on fresh ones.",
    )
