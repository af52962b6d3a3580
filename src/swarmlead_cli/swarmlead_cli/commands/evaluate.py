"""`swarmlead evaluate`."""

import math
from typing import Annotated

from typer import Option

from swarmlead_cli import options
from swarmlead_cli.output import progress_bar, report


def evaluate(
    policy: options.PolicyName = None,
    scenario: options.ScenarioName = "rally",
    agents: options.Agents = None,
    leaders: options.Leaders = None,
    trials: Annotated[int, Option(help="How many rallies to run.")] = 100,
    steps: options.Steps = None,
    spread: options.Spread = None,
    seed: options.Seed = 0,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    as_json: options.Json = False,
) -> None:
    """Score a policy over many fresh rallies."""
    from swarmlead.lead import rally
    from swarmlead.scenario import load_scenario

    chosen = load_scenario(scenario, agents=agents, leaders=leaders, steps=steps, spread=spread)
    with progress_bar("Trials") as progress:
        summary = rally.evaluate(
            chosen,
            policy,
            trials=trials,
            seed=seed,
            workers=workers,
            cluster=cluster,
            progress=progress,
        ).summary()
    lines = [
        f"{summary['percent_reached']:.1f}% of followers reached the goal"
        + (f" in {trials} trials (standard error {summary['standard_error']:.1f})" * (trials > 1))
        + ".",
        f"Error E: median {summary['median_error']:.1f}, "
        f"from {summary['min_error']:.1f} to {summary['max_error']:.1f}.",
    ]
    summary["closest_approach"] *= chosen.scale.metres
    if math.isfinite(summary["closest_approach"]):
        lines.append(f"Closest approach between centres: {summary['closest_approach']:.3f} m.")
    report(as_json, summary, "\n".join(lines))
