"""The rally's speed: beside other simulators, by swarm size, by cores and through each interface.

The rivals run in the Python that RIVALS_PYTHON names, or else in this one, if installed there.
"""

import math
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import swarmlead
from benchmarks import measure

RIVALS = os.environ.get("RIVALS_PYTHON", sys.executable)
Rows = Iterator[list[object]]


def rate(agents: int, trials: int, steps: int, spread: float) -> float:
    """Agent-steps for each CPU second, with 4% learned leaders and scoring."""
    options = {"agents": agents, "leaders": agents // 25, "steps": steps, "spread": spread}
    cost = measure.call(lambda: swarmlead.evaluate(trials=trials, workers=1, **options))
    return agents * trials * steps / cost.cpu_seconds


def rival_rate(name: str, *job: int) -> float:
    if subprocess.run([RIVALS, "-c", f"import {name}"], capture_output=True).returncode:
        return math.nan
    script = Path(__file__).parent / "rivals" / f"{name}_rally.py"
    one_core = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]
    return float(measure.process(*one_core, RIVALS, script, *job).output)


def beside_rivals() -> Rows:
    for job in [(50, 15, 4000, 7), (100, 15, 2000, 7), (1000, 4, 500, 300)]:
        ours = rate(*job)
        theirs = [rival_rate(name, *job) for name in ("jax", "vmas", "mesa")]
        yield [
            f"{job[0]:,}",
            ours / 1e6,
            *(f"{r / 1e6:.2g} ({ours / r:,.1f}x)" if r > 0 else "not installed" for r in theirs),
        ]


def by_size() -> Rows:
    """The spread grows with the root of the size, which keeps the density."""
    usual = None
    for agents, trials in [(1000, 20), (10_000, 2), (100_000, 1)]:
        spread = 300 * math.sqrt(agents / 1000)
        each = 1e9 / rate(agents, trials, 500, spread)
        usual = usual or each
        job = f"--agents {agents} --leaders {agents // 25} --spread {spread} --steps 500 --trials 1"
        yield [
            f"{agents:,}",
            each,
            each / usual,
            measure.command("evaluate", *job.split()).megabytes,
        ]


def by_cores() -> Rows:
    one, two = (measure.call(lambda n=n: swarmlead.evaluate(workers=n)).seconds for n in (1, 2))
    yield [one, two, one / two]


def by_interface(folder: Path) -> Rows:
    def simulate(steps: int) -> None:
        run = swarmlead.simulate(steps=steps)
        swarmlead.write_tidy(folder / "run.csv", run.recording(), heading=run.poses[..., 2])

    quick = {"methods": "cma", "sizes": 50, "shares": 4, "trials": 10}
    jobs = {
        f"simulate rally --out {folder / 'run.csv'} --steps": (simulate, (200, 20_000, 200_000)),
        "evaluate --trials": (lambda trials: swarmlead.evaluate(trials=trials), (1, 100, 1000)),
        f"train --out {folder / 'p.json'} --no-early-stop --trials 5 --generations": (
            lambda count: swarmlead.train(generations=count, early_stop=False, trials=5),
            (1, 10, 100),
        ),
    }
    yield ["--help", "", math.nan, *measure.command("--help", repeats=5)[0:3:2]]
    for command, (work, sizes) in jobs.items():
        work(sizes[0])
        for size in sizes:
            python = measure.call(lambda: work(size), 1)  # noqa: B023
            shell = measure.command(*command.split(), size)
            what = f"{size:,} {command.split('--')[-1]}"
            yield [command.split(" --")[0], what, python.seconds, shell.seconds, shell.megabytes]
    options = [part for key, value in quick.items() for part in (f"--{key}", value)]
    python = measure.call(
        lambda: swarmlead.run_study(
            folder / "a", methods=["cma"], sizes=[50], shares=[4], trials=10
        ),
        1,
    )
    shell = measure.command("study", "--out", folder / "b", *options)
    yield ["study", "one cell", python.seconds, shell.seconds, shell.megabytes]


def main() -> None:
    measure.table(
        "Million agent-steps a CPU second on one core (and how much faster swarmlead is)",
        ["agents", "swarmlead", "JAX", "VMAS", "Mesa"],
        beside_rivals(),
    )
    measure.table("Large swarms", ["agents", "ns an agent-step", "against 1,000", "MB"], by_size())
    measure.table("100 trials", ["one core, s", "two cores, s", "speed-up"], by_cores())
    with tempfile.TemporaryDirectory() as folder:
        header = ["job", "size", "Python, s", "command, s", "command, MB"]
        measure.table("Rally jobs", header, by_interface(Path(folder)))


if __name__ == "__main__":
    main()
