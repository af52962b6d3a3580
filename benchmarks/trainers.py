"""Default training beside the paper's evolution, for 2 leaders of 50. Takes a few minutes.

Both stop by the same rule, so the paper's evolution is spared most of its 400 generations and
its final selection.
"""

import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import swarmlead
from benchmarks import measure

SEEDS = range(100, 110)


def trained(out: Path, method: str, seed: int) -> list[float]:
    options = f"--agents 50 --leaders 2 --method {method} --early-stop --seed {seed} --json"
    cost = measure.command("train", *options.split(), "--out", out)
    reached = swarmlead.evaluate(policy=out, seed=seed).percent_reached
    return [json.loads(cost.output)["generations"], cost.seconds, cost.cpu_seconds, reached]


def rows(out: Path) -> Iterator[list[object]]:
    results = []
    for seed in SEEDS:
        results.append(trained(out, "cma", seed) + trained(out, "ga", seed))
        yield [seed, *results[-1]]
    yield ["median", *np.median(results, 0)]
    yield ["mean", *np.mean(results, 0)]


def main() -> None:
    figures = ("generations", "s", "CPU s", "PR")
    header = ["seed", *(f"{method} {name}" for method in ("cma", "ga") for name in figures)]
    swarmlead.evaluate(trials=1)
    with tempfile.TemporaryDirectory() as folder:
        measure.table("`swarmlead train`, start-up included", header, rows(Path(folder) / "p.json"))


if __name__ == "__main__":
    main()
