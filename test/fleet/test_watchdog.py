"""The watchdog alone, run as a robot would: one copied file."""

import ast
import math
import shutil
import signal
import sys
from pathlib import Path

import pytest
from geometry_msgs.msg import Twist, Vector3

from ros_graph import running
from swarmlead.errors import InputError
from swarmlead_ros import watchdog
from swarmlead_ros.graph import NodeSpec, Program


def test_it_imports_only_what_comes_with_rclpy():
    nodes = list(ast.walk(ast.parse(Path(watchdog.__file__).read_text())))
    names = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    names += [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    roots = {name.partition(".")[0] for name in names}
    assert roots - sys.stdlib_module_names == {"rclpy", "rcl_interfaces", "geometry_msgs"}


def test_it_relays_until_requests_cease_and_never_passes_nan(tmp_path):
    script = shutil.copy(watchdog.__file__, tmp_path)
    with running() as probe:
        home, speeds = f"__ns:={probe.get_namespace()}", []
        probe.processes.start(Program("dog", (sys.executable, script, "--ros-args", "-r", home)))
        requests = probe.create_publisher(Twist, watchdog.REQUEST, 1)

        def until(heard, asking=None):
            speeds.clear()
            ask = asking and (lambda: requests.publish(Twist(linear=Vector3(x=asking))))
            probe.wait(lambda: heard in speeds, ask)

        probe.wait(lambda: "Guarding" in probe.logs())
        assert requests.get_subscription_count() == 0  # no robot listens yet
        probe.create_subscription(Twist, "cmd_vel", lambda twist: speeds.append(twist.linear.x), 99)
        until(0.2, asking=0.2)
        until(0.0)
        until(0.1, asking=0.1)
        until(0.0, asking=math.nan)
        assert not any(map(math.isnan, speeds))
        until(0.2, asking=0.2)
        assert probe.end("dog", signal.SIGINT) == 0
        until(0.0)


def test_killed_as_soon_as_it_relays_it_still_stops_the_robot():
    with running([NodeSpec("watchdog")]) as probe:
        speeds, requests = [], probe.create_publisher(Twist, watchdog.REQUEST, 1)
        probe.create_subscription(Twist, "cmd_vel", lambda twist: speeds.append(twist.linear.x), 99)
        probe.wait(lambda: 0.2 in speeds, lambda: requests.publish(Twist(linear=Vector3(x=0.2))))
        assert probe.count_publishers("cmd_vel") == 2  # the guard is known before anything moves
        probe.end("watchdog", signal.SIGKILL)
        speeds.clear()
        probe.wait(lambda: speeds[-3:] == [0.0] * 3, seconds=60)


def test_a_timeout_that_would_break_the_promise_is_refused():
    with (
        running([NodeSpec("watchdog", {"timeout": 5.0})]) as probe,
        pytest.raises(InputError, match="timeout is 5"),
    ):
        probe.wait(lambda: False)
