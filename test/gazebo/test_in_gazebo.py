"""Real Gazebo, over real DDS: `make test-gazebo`."""

import math
import signal
from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("rclpy")

from geometry_msgs.msg import PoseStamped, Twist
from nav_msgs.msg import Odometry

from command_line import run_json
from ros_graph import running
from swarmlead_gazebo.graph import GazeboOptions, gazebo_parts, roster_of
from swarmlead_ros import wire
from swarmlead_ros.fleet.tracking import compose
from swarmlead_ros.graph import NodeSpec

pytestmark = pytest.mark.gazebo
OPTIONS = GazeboOptions(roster=str(Path(__file__).with_name("mixed.yaml")), speed=2)


class Track(list):
    """Rows of simulated seconds, x, y and heading, from one topic."""

    def __init__(self, probe, topic, kind=PoseStamped):
        super().__init__()
        probe.create_subscription(kind, topic, self.add, 1000)

    def add(self, message):
        pose = message.pose if isinstance(message, PoseStamped) else message.pose.pose
        self.append((wire.from_time(message.header.stamp) / 1e9, *wire.read_pose(pose)))

    def velocity(self, rows=10):
        """The mean speed and turn rate of late."""
        time, x, y, heading = np.array(self[-rows:]).T
        way, turn = np.hypot(np.diff(x), np.diff(y)).sum(), np.diff(np.unwrap(heading)).sum()
        return way / (time[-1] - time[0]), turn / (time[-1] - time[0])


def driver(probe, topic, speed, turn):
    publisher, twist = probe.create_publisher(Twist, topic, 1), Twist()
    twist.linear.x, twist.angular.z = speed, turn
    return lambda: publisher.publish(twist)


def pass_seconds(probe, track, seconds):
    until = track[-1][0] + seconds
    probe.wait(lambda: track[-1][0] >= until)


def test_the_robots_move_as_differential_drives_and_report_it(tmp_path):
    roster = roster_of(OPTIONS)
    with running(gazebo_parts(OPTIONS, roster, tmp_path)) as probe:
        true = {name: Track(probe, f"{name}/true_pose") for name in roster.names}
        wheels = {name: Track(probe, f"{name}/odom", Odometry) for name in roster.names[:3]}
        clock = probe.collect(wire.CLOCK)
        probe.wait(lambda: clock and all(len(t) > 10 for t in [*true.values(), *wheels.values()]))
        np.testing.assert_allclose(
            [t[-1][1:] for t in true.values()], roster.start_poses, atol=1e-3
        )
        assert np.median(np.diff(np.array(true["room"])[:, 0])) == pytest.approx(0.05)

        circling = [driver(probe, f"{name}/cmd_vel", 0.15, 0.6) for name in wheels]
        at_the_wall = driver(probe, "seen/cmd_vel", 0.2, 0.0)
        too_fast = driver(probe, "located/cmd_vel", 0.0, -9.0)
        probe.wait(
            lambda: all(math.dist(t[-1][1:], t[0][1:]) > 0.05 for t in true.values()),
            lambda: [send() for send in (*circling, at_the_wall, too_fast)],
        )
        pass_seconds(probe, true["world"], 4)  # with no more commands: DiffDrive has no timeout
        for robot in roster.robots[:3]:
            assert true[robot.name].velocity() == pytest.approx((0.15, 0.6), rel=0.02)
            time, *odometry = wheels[robot.name][-20]
            _, *pose = min(true[robot.name], key=lambda row: abs(row[0] - time))
            believed = compose(roster.start_poses[roster.robots.index(robot)], odometry)
            assert math.dist(believed[:2], pose[:2]) < 0.02
        assert true["seen"][-1][1] == pytest.approx(2.5 - 0.11, abs=0.01)
        assert true["located"].velocity() == pytest.approx((0, -2.84), abs=0.05)

        assert probe.end("relay", signal.SIGKILL) == -signal.SIGKILL
        probe.restart("relay")
        probe.wait(lambda: max(map(abs, true["world"].velocity())) < 1e-3, seconds=60)


def test_the_watchdog_stops_a_robot_whose_commands_cease(tmp_path):
    watchdog = NodeSpec("watchdog", {"robots": ["world"], "use_sim_time": True})
    with running([*gazebo_parts(OPTIONS, roster_of(OPTIONS), tmp_path), watchdog]) as probe:
        track = Track(probe, "world/true_pose")
        request = driver(probe, "world/cmd_vel_request", 0.1, 1.0)
        probe.wait(lambda: len(track) > 2 and track.velocity(2)[0] > 0.09, request)
        probe.wait(lambda: max(map(abs, track.velocity())) < 1e-3, seconds=60)


def test_the_shipped_policy_brings_the_lab_to_its_goal_without_contact(tmp_path):
    arguments = ("--backend", "gazebo", "--headless", "--seed", 1, "--speed", 2, "--steps", 1500)
    result = run_json("demo", *arguments, cwd=tmp_path)
    assert result["percent_reached"] == 100
    assert result["closest_approach"] > 0.22  # between Gazebo's true poses
    assert len(result["leaders"]) == 2
