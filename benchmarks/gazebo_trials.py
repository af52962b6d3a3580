"""Lab trials in Gazebo, scored on Gazebo's true poses: `python -m benchmarks.gazebo_trials`."""

import argparse
import math
import resource
import time
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import rclpy
from rclpy.signals import SignalHandlerOptions

from benchmarks.measure import table
from swarmlead.lead.control import percent_reached
from swarmlead_gazebo.channels import true_pose_topic
from swarmlead_gazebo.graph import GazeboOptions, gazebo_graph, roster_of
from swarmlead_ros import wire
from swarmlead_ros.fleet.links import PoseReader
from swarmlead_ros.fleet.roster import half_arena
from swarmlead_ros.node import NoParameters, SwarmNode, spin
from swarmlead_ros.processes import Processes, keep_discovery_local, private_namespace

_BACKLOG = 200
HEADER = (
    *("seed", "outcome", "seconds", "PR", "least gap (m)", "to a wall (m)", "pose error (m)"),
    *("times real time", "cores"),
)


class Judge(SwarmNode[NoParameters]):
    """Keeps every true pose until the trial ends."""

    def __init__(self, options: GazeboOptions, processes: Processes) -> None:
        super().__init__("judge", NoParameters, processes.namespace)
        self.roster, self._processes = roster_of(options), processes
        topics = map(true_pose_topic, self.roster.robots)
        self._readers = [PoseReader(self, "mocap", topic, _BACKLOG) for topic in topics]
        self.frames: dict[int, wire.Array] = {}
        self.status: dict[str, Any] = {}
        self.believed = self.roster.start_poses
        self.began = self.ended = math.inf
        self.subscribe(wire.STATUS, self._on_status)
        self.every(0.25, self._collect)

    def _on_status(self, status: dict[str, Any]) -> None:
        self.status = status
        if status["armed"]:
            self.began = min(self.began, time.monotonic())
        elif status["outcome"] and self.ended == math.inf:
            self.ended = time.monotonic()
            self.subscribe(wire.STATE, self._on_state, wire.NEWEST)

    def _on_state(self, state: wire.State) -> None:
        self.believed = state.poses
        self.finished = state.stamp > self.status["stamp"] + wire.SECOND  # all stand by then

    def _collect(self) -> None:
        self._processes.check()
        for row, reader in enumerate(self._readers):
            for reading in reader.take():
                unseen = np.full((len(self._readers), 3), np.nan)
                self.frames.setdefault(reading.stamp, unseen)[row] = reading.pose


def trial(options: GazeboOptions) -> tuple[Any, ...]:
    """One row of `HEADER`. A gap is between bodies, so contact is a gap of zero."""
    before = _children_cpu()
    graph = [part for part in gazebo_graph(options) if part.name != "observer"]
    with Processes(graph, private_namespace("trial")) as processes:
        started, judge = time.monotonic(), Judge(options, processes)
        spin(judge)
        judge.destroy_node()
    cores = (_children_cpu() - before) / (time.monotonic() - started)
    roster, scenario, status = judge.roster, judge.roster.load_scenario(), judge.status
    frames = np.array([poses for _, poses in sorted(judge.frames.items())])
    last, places = frames[np.isfinite(frames).all((1, 2))][-1], frames[..., :2]
    a, b = np.triu_indices(len(last), 1)
    gaps = np.linalg.norm(places[:, a] - places[:, b], axis=2) - roster.radii[a] - roster.radii[b]
    return (
        options.seed,
        status["outcome"],
        status["seconds"],
        percent_reached(scenario, last, roster.leaders, status["goal"]),
        float(np.nanmin(gaps)),
        float(np.nanmin(half_arena(scenario) - abs(places) - roster.radii[:, None])),
        float(np.linalg.norm((judge.believed - last)[:, :2], axis=1).max()),
        status["seconds"] / (judge.ended - judge.began),
        cores,
    )


def _children_cpu() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def trials(seeds: range, **settings: Any) -> Iterator[tuple[Any, ...]]:
    keep_discovery_local()
    if not rclpy.ok():
        rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
    options = partial(GazeboOptions, **settings)
    return (trial(options(seed=seed)) for seed in seeds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=200)
    parser.add_argument("--trials", type=int, default=10)
    parser.add_argument("--scenario", default="lab")
    parser.add_argument("--pose", choices=("odometry", "mocap"), default="odometry")
    parser.add_argument("--speed", type=float, default=2.0)
    settings = vars(parser.parse_args())
    first = settings.pop("first_seed")
    seeds = range(first, first + settings.pop("trials"))
    table("Trials in Gazebo", HEADER, trials(seeds, **settings))


if __name__ == "__main__":
    main()
