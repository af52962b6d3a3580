"""How well the shipped champions do, on 100 fresh trials for each figure. Takes a few minutes."""

import math
from collections.abc import Iterator

import numpy as np

import swarmlead
from benchmarks import measure
from swarmlead.lead.inputs import INPUTS
from swarmlead.lead.policy import weight_count

SEED = 2027  # used for nothing else
SHARES = range(4, 25, 4)
ROUGH = {"sensing": {"noise": 2, "delay": 1}, "variation": {"constants": 0.3}}
Rows = Iterator[list[object]]


def score(scenario: str = "rally", policy: str | None = None, **changes: object) -> str:
    result = swarmlead.evaluate(scenario, policy, seed=SEED, **changes)
    return f"{result.percent_reached:.1f} ({result.median_error:.1f})"


def published_cells() -> Rows:
    for agents in (50, 100):
        yield [agents, *(score(agents=agents, leaders=agents * share // 100) for share in SHARES)]


def harder_rallies() -> Rows:
    for agents in (20, 35, 75, 125, 150, 200):
        leaders = max(2, math.ceil(agents / 25))
        yield [f"{leaders} of {agents}", score(agents=agents, leaders=leaders)]
    for agents in (50, 100):
        yield [f"1 of {agents}", score(agents=agents, leaders=1)]
        yield [f"rough, 4% of {agents}", score(agents=agents, leaders=agents // 25, **ROUGH)]
    yield ["4 of 50, of which 2 drop out midway", score(leaders=4, variation={"dropout": 0.5})]
    yield ["priority", score("priority")]
    yield ["priority, baseline leaders", score("priority", "baseline")]


def labs() -> Rows:
    """Each random policy plays one run."""
    random = np.random.default_rng(SEED)
    for name in ("lab", "lab12", "lab20"):
        scenario = swarmlead.load_scenario(name)
        approaches = list(swarmlead.evaluate(name, trials=1000, seed=SEED).approaches)
        for run in range(1000):
            weights = random.normal(size=weight_count(len(INPUTS), 6)) * random.uniform(0.1, 5)
            policy = swarmlead.Policy.from_weights(INPUTS, weights)
            approaches.append(swarmlead.simulate(scenario, policy, seed=run).score.closest_approach)
        yield [name, score(name), score(name, "baseline"), min(approaches) * scenario.scale.metres]


def main() -> None:
    title = "Percent reached (median E)"
    measure.table(title, ["agents", *(f"{share}%" for share in SHARES)], published_cells())
    measure.table(title, ["rally", "champion"], harder_rallies())
    measure.table(title, ["room", "champion", "baseline", "closest in 2,000 runs, m"], labs())


if __name__ == "__main__":
    main()
