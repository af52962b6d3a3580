"""The simulated ROS graph: its top speed, its cost in real time, and the demo."""

import json
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks import measure
from swarmlead_ros import observer_wire, wire
from swarmlead_ros.graph import SimOptions, sim_graph, step_length

sys.path.append(str(Path(__file__).parents[1] / "test"))
from ros_graph import running

_SECONDS = 4.0


def time_graph(scenario: str, agents: int) -> list[object]:
    """All five nodes in lockstep, first in real time and then flat out."""
    options = SimOptions(scenario=scenario, agents=agents, trial=False)
    with running(sim_graph(options, ["observer"])) as probe:
        pids = [child.pid for child in probe.processes.children.values()]
        arrivals: list[float] = []
        clock: list[int] = []

        def tick(stamp: int) -> None:
            clock.append(stamp)
            arrivals.append(time.monotonic())

        probe.subscribe(wire.CLOCK, tick, wire.QUEUED)
        verdicts = probe.collect(observer_wire.LEADERS)
        probe.wait(lambda: verdicts and verdicts[-1].stamp > 0)  # everything is compiled

        def watch() -> tuple[float, float, float]:
            arrivals.clear()
            probe.wait(lambda: arrivals)
            first, cpu = clock[-1], measure.cpu_seconds(pids)
            probe.wait(lambda: arrivals[-1] - arrivals[0] >= _SECONDS)
            seconds = arrivals[-1] - arrivals[0]
            steps = (clock[-1] - first) / step_length(options.load())
            return (
                steps / seconds,
                np.diff(arrivals).max(),
                (measure.cpu_seconds(pids) - cpu) / seconds,
            )

        rate, gap, cores = watch()
        probe.set("simulator", speed=0.0)
        top_rate = watch()[0]
        return [scenario, f"{agents:,}", rate, 1000 * gap, cores, top_rate, measure.megabytes(pids)]


def time_demo() -> Iterator[list[object]]:
    with tempfile.TemporaryDirectory() as folder:
        cost = measure.command("demo", "--headless", "--json", "--picture", f"{folder}/run.png")
    yield [json.loads(cost.output)["percent_reached"], cost.seconds, cost.cpu_seconds]


def main() -> None:
    sizes = (("lab", 8), ("rally", 50), ("rally", 1000), ("rally", 10_000))
    measure.table(
        "The simulated graph",
        [
            "scenario",
            "robots",
            "real time: steps/s",
            "longest step, ms",
            "cores used",
            "flat out: steps/s",
            "MB, all nodes",
        ],
        (time_graph(*size) for size in sizes),
    )
    measure.table("demo --headless", ["percent reached", "seconds", "CPU seconds"], time_demo())


if __name__ == "__main__":
    main()
