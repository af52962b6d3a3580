"""Speed and memory of the flock, `track` and `tune`: `python -m benchmarks.clusters`."""

import itertools
import math
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn.cluster import DBSCAN

from benchmarks import measure
from swarmlead.flock_study import tune_flock
from swarmlead.observe.tracking import track
from swarmlead.scenario import Scenario, load_scenario
from swarmlead.swarm.flock import simulate_flock

Row = tuple[object, ...]


def box(agents: int) -> dict[str, float]:
    """A box in which that many agents are as dense as the paper's 100."""
    return {"width": 80 * math.sqrt(agents), "height": 40 * math.sqrt(agents)}


def flock_of(agents: int, steps: int = 1000) -> Scenario:
    return load_scenario("flock", agents=agents, steps=steps, flock=box(agents))


def sklearn_seconds(calls: list[tuple[np.ndarray, float, int]]) -> float:
    """The mean CPU time of scikit-learn's DBSCAN alone, for frames with their settings."""

    def cluster_all() -> None:
        for xy, eps, min_points in calls:
            DBSCAN(eps, min_samples=min_points).fit(xy)

    return measure.call(cluster_all, 2).cpu_seconds / len(calls)


def full_grid() -> Row:
    random = np.random.default_rng(0)
    runs = [simulate_flock(seed=seed).poses[..., :2].copy() for seed in range(20)]
    settings = itertools.product(range(1, 81), range(1, 11))
    sample = [(runs[random.integers(20)][random.integers(1001)], *each) for each in settings]
    theirs = sklearn_seconds(sample) * 800 * 100 * 1001
    ours = measure.command("tune")
    return ours.seconds, ours.cpu_seconds, ours.megabytes, theirs, theirs / ours.cpu_seconds


def per_frame(agents: int) -> Row:
    recording = simulate_flock(flock_of(agents, min(1000, 1_000_000 // agents))).recording()
    frames = [xy for _, xy in recording.frames()]
    ours = measure.call(lambda: track(recording, 40), 2).cpu_seconds / len(frames)
    theirs = sklearn_seconds([(xy, 40, 3) for xy in frames[:: len(frames) // 20]])
    return f"{agents:,}", 1e3 * ours, 1e3 * theirs, theirs / ours


def sizes(agents: int, folder: Path) -> Iterator[Row]:
    flock, scenario, file = flock_of(agents), folder / "flock.yaml", folder / "run.csv"
    scenario.write_text(
        f"model: flock\nagents: {agents}\nleaders: 1\nsteps: 1000\nflock: {box(agents)}"
    )
    recording = simulate_flock(flock).recording()
    jobs = {
        "simulate flock": (lambda: simulate_flock(flock), ["--scenario", scenario, "--out", file]),
        "track": (lambda: track(recording), [file]),
        "tune --runs 1": (lambda: tune_flock(flock, runs=1), ["--scenario", scenario]),
    }
    for name, (work, arguments) in jobs.items():
        python = measure.call(work, 1)
        shell = measure.command(*name.split(), *arguments)
        yield f"`{name}`", f"{agents:,}", python.seconds, shell.seconds, shell.megabytes


def main() -> None:
    track(simulate_flock(steps=2).recording()), tune_flock(runs=1, steps=2)  # compiles
    measure.table(
        "`swarmlead tune`: 800 settings, 100 runs, and 100 fresh runs at the best",
        ["seconds", "CPU seconds", "peak MB", "scikit-learn's CPU seconds", "ratio"],
        [full_grid()],
    )
    measure.table(
        "A frame of the observer against scikit-learn's DBSCAN alone",
        ["agents", "CPU ms", "scikit-learn's", "ratio"],
        map(per_frame, (100, 1000, 10_000)),
    )
    with tempfile.TemporaryDirectory() as folder:
        measure.table(
            "1,000 steps",
            ["job", "agents", "Python, s", "command line, s", "peak MB"],
            sorted(
                (row for agents in (10, 100, 1000) for row in sizes(agents, Path(folder))),
                key=lambda row: str(row[0]),
            ),
        )


if __name__ == "__main__":
    main()
