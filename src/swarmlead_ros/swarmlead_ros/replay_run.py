"""The work of `swarmlead replay`: the replay node here, and its watchers as child processes."""

import functools
import logging
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from rclpy.exceptions import InvalidNamespaceException
from rclpy.validate_namespace import validate_namespace

from swarmlead.errors import InputError
from swarmlead.observe.spacing import pick_eps, sample_frames
from swarmlead.recordings.recording import Recording
from swarmlead.scenario import Scenario
from swarmlead_ros import observer_wire, wire
from swarmlead_ros.attended import attend
from swarmlead_ros.graph import NodeSpec, Options, watchers
from swarmlead_ros.processes import command_of, private_namespace
from swarmlead_ros.replay import Parameters, Replay
from swarmlead_ros.replay_frames import Frames

_VERDICT_SECONDS = 60.0
_log = logging.getLogger("swarmlead.replay")


@dataclass
class Outcome:
    namespace: str
    played: int = 0
    finished: bool = False
    verdict: observer_wire.Leaders | None = None


def play(
    recording: Recording,
    pace: dict[str, Any],
    options: Options,
    observer: bool,
    namespace: str | None,
    progress: Callable[[int, int], None],
) -> Outcome:
    """`pace` holds parameters of the replay node. Ctrl-C ends it early."""
    frames = Frames(recording, Parameters(**pace).scale)
    if options.rviz and not shutil.which("rviz2"):
        raise InputError(
            "--rviz needs rviz2 from a sourced ROS install; --view needs only a browser"
        )
    graph = [part for part in watchers(options, Scenario()) if part.name != "observer"]
    if observer:
        graph.append(NodeSpec("observer", {"eps": _eps(recording, frames), "every_frame": True}))
    listeners = [part.name for part in graph if part.name in ("observer", "recorder")]
    outcome = Outcome(_namespace(namespace))
    ros_args = command_of(NodeSpec("replay", pace | {"listeners": listeners}), outcome.namespace)
    with attend(graph, outcome.namespace, lambda: Replay(recording), ros_args) as running:
        node = running.node
        node.subscribe(observer_wire.LEADERS, functools.partial(setattr, outcome, "verdict"))
        node.held_back = options.view
        node.subscribe(observer_wire.ADDRESS, lambda page: announce(page["url"]))
        _log.info(f"Publishing on {outcome.namespace.rstrip('/')}/{wire.STATE.name}.")

        def announce(address: str) -> None:
            running.tell(f"Watch at {address}")
            node.held_back = False

        def is_over() -> bool:
            progress((node.played - 1) % len(frames) + 1 if node.played else 0, len(frames))
            return node.over

        def is_judged() -> bool:
            return not observer or bool(
                outcome.verdict and outcome.verdict.stamp >= frames.stamps[-1]
            )

        running.wait(is_over)
        running.wait(is_judged, _VERDICT_SECONDS)
        outcome.played, outcome.finished = node.played, node.over
    return outcome


def _namespace(given: str | None) -> str:
    if given is None:
        return private_namespace("replay")
    try:
        validate_namespace(namespace := "/" + given.strip("/"))
    except InvalidNamespaceException as error:
        raise InputError(f"--namespace '{given}': {str(error).splitlines()[0][:-1]}") from None
    return namespace


def _eps(recording: Recording, frames: Frames) -> float | None:
    """As `track` picks it, from the whole recording and not from its first frame."""
    try:
        return pick_eps(sample_frames(recording)) * frames.scale
    except InputError:
        return None
