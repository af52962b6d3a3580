"""The relay's Gazebo end. It runs in Gazebo's own Python, so the bindings always fit.

It imports nothing of ours. Its first line of input is a JSON list of `[topic, type]`; after
that each line, in or out, is a JSON list of a place in that list and the message's values.
"""

import importlib
import json
import os
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

_BINDINGS = (("gz.transport13", "gz.msgs10"), ("gz.transport14", "gz.msgs11"))
_FLUSH_SECONDS = 0.1


def _bindings() -> tuple[Any, str]:
    for transport, messages in _BINDINGS:
        with suppress(ImportError):
            return importlib.import_module(transport), messages
    sys.exit(f"{sys.executable} cannot import {' or '.join(pair[0] for pair in _BINDINGS)}")


def _stamp(stamp: Any) -> int:
    return stamp.sec * 1_000_000_000 + stamp.nsec


def _header(header: Any) -> list[Any]:
    frames = {entry.key: entry.value[0].replace("::", "/") for entry in header.data if entry.value}
    return [_stamp(header.stamp), frames.get("frame_id", ""), frames.get("child_frame_id", "")]


def _pose(pose: Any) -> list[float]:
    place, turn = pose.position, pose.orientation
    return [place.x, place.y, place.z, turn.x, turn.y, turn.z, turn.w]


def _twist(twist: Any) -> list[float]:
    return [twist.linear.x, twist.angular.z]


_VALUES: dict[str, Callable[[Any], list[Any]]] = {
    "Clock": lambda clock: [_stamp(clock.sim)],
    "Pose": lambda pose: [*_header(pose.header), _pose(pose)],
    "Odometry": lambda odom: [*_header(odom.header), _pose(odom.pose), _twist(odom.twist)],
}


def _forwarder(place: int, values: Callable[[Any], list[Any]]) -> Callable[[Any], None]:
    def forward(message: Any) -> None:
        with suppress(BrokenPipeError):  # one short write, which threads cannot interleave
            os.write(1, f"{json.dumps([place, *values(message)])}\n".encode())

    return forward


def main() -> None:
    for number in (signal.SIGINT, signal.SIGTERM):  # it ends with its input
        signal.signal(number, signal.SIG_IGN)
    transport, messages = _bindings()
    node, wheels = transport.Node(), {}
    for place, (topic, type_name) in enumerate(json.loads(sys.stdin.readline() or "[]")):
        name = type_name.removeprefix("gz.msgs.")
        kind = getattr(importlib.import_module(f"{messages}.{name.lower()}_pb2"), name)
        if name == "Twist":
            wheels[place] = node.advertise(topic, kind), kind
        elif not node.subscribe(kind, topic, _forwarder(place, _VALUES[name])):
            sys.exit(f"Gazebo refuses the topic '{topic}'")
    for line in sys.stdin:
        place, speed, turn = json.loads(line)
        publisher, twist = wheels[place]
        publisher.publish(twist(linear={"x": speed}, angular={"z": turn}))
    for publisher, twist in wheels.values():  # DiffDrive would keep its last command for ever
        publisher.publish(twist())
    time.sleep(_FLUSH_SECONDS)
    os._exit(0)  # the bindings' threads would call into a Python that is shutting down


if __name__ == "__main__":
    main()
