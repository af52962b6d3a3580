"""The doctor against a fleet in which each robot has one of the faults that labs report."""

import dataclasses
import json
import math
import threading
import time
from contextlib import ExitStack

import pytest
import rclpy
from geometry_msgs.msg import PoseStamped, PoseWithCovarianceStamped, Twist, TwistStamped
from nav_msgs.msg import Odometry
from rcl_interfaces.srv import ListParameters
from rclpy.context import Context
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data as best_effort
from rclpy.signals import SignalHandlerOptions

from command_line import refusal, run
from stand_in_robot import fill
from swarmlead_ros.fleet.doctor.findings import examine, vital_signs
from swarmlead_ros.fleet.doctor.survey import survey
from swarmlead_ros.fleet.roster import Point, Robot, Roster, Start, load_roster, save_roster
from swarmlead_ros.processes import keep_discovery_local, private_namespace

NAMES = (
    "well unguarded absent deaf teleop twins late slow picky runaway tf_a tf_b "
    "y_up swapped wrong_type unlatched"
)
SOURCES = {"y_up": "mocap", "swapped": "mocap", "wrong_type": "mocap", "unlatched": "amcl"}
ROSTER = Roster(
    tuple(
        Robot(
            name,
            "turtlebot4" if name == "picky" else "burger",
            Start(row % 4 - 3.0, row // 4 - 1.5),
            "follower" if row else "leader",
            SOURCES.get(name, "odometry"),
            f"{name}/mocap" if SOURCES.get(name) == "mocap" else None,
        )
        for row, name in enumerate(NAMES.split())
    ),
    Point(3.0, 0.0),
)


class Ward:
    """DDS allows a context one type for each topic, so mismatched nodes live in a second one."""

    def __init__(self, stack):
        keep_discovery_local()
        self.namespace, self._stack, self._streams = private_namespace("test"), stack, []
        self._contexts = Context(), Context()
        for context in self._contexts:
            rclpy.init(args=[], context=context, signal_handler_options=SignalHandlerOptions.NO)
            stack.callback(context.shutdown)

    def node(self, robot, name, context=0):
        home = f"{self.namespace}/{robot}"
        options = {"start_parameter_services": False, "enable_rosout": False}
        node = Node(name, namespace=home, context=self._contexts[context], **options)
        self._stack.callback(node.destroy_node)
        return node

    def stream(self, node, topic, make, qos=10, every=1):
        self._streams.append((node.create_publisher(type(make()), topic, qos), make, every))

    def robot(self, name, guarded=True, listens=True, clock=0.0, speed=0.0, frame=None, **stream):
        base, born = self.node(name, "base"), time.monotonic()

        def odometry():
            pose = (speed * (time.monotonic() - born), 0.0, 0.0)
            return fill(Odometry(), pose, frame or f"{name}/odom", clock)

        self.stream(base, "odom", odometry, **stream)
        if listens:
            base.create_subscription(TwistStamped, "cmd_vel", print, 10)
        if guarded:
            watchdog = self.node(name, "watchdog")
            watchdog.create_publisher(TwistStamped, "cmd_vel", 1)
            watchdog.create_subscription(Twist, "cmd_vel_request", print, best_effort)
        return base

    def answer_after(self, robot, seconds):
        """Serve the watchdog's parameters, as if over a link that takes so long."""
        node, done = self.node(robot, "link"), threading.Event()

        def respond(_, response):
            time.sleep(seconds)
            return response

        node.create_service(ListParameters, "watchdog/list_parameters", respond)
        executor = SingleThreadedExecutor(context=node.context)
        executor.add_node(node)

        def serve():
            while not done.is_set():
                executor.spin_once(0.1)

        (thread := threading.Thread(target=serve)).start()
        self._stack.callback(thread.join)
        self._stack.callback(done.set)

    def publish(self, done):
        tick = 0
        while not done.wait(0.04):
            tick += 1
            for publisher, make, every in self._streams:
                if tick % every == 0:
                    publisher.publish(make())


def admit(ward):
    def mocap(pose, roll=0.0):
        message = fill(PoseStamped(), pose, "world", 0.0)
        message.pose.orientation.x = math.tan(roll / 2)
        return lambda: message

    ward.robot("well")
    ward.answer_after("well", 0.0)
    ward.robot("unguarded", guarded=False)
    ward.robot("Absent")
    ward.robot("deaf", listens=False)
    ward.robot("teleop")
    ward.node("teleop", "keyboard", context=1).create_publisher(Twist, "cmd_vel", 1)
    ward.robot("twins")
    ward.robot("twins")
    ward.robot("late", clock=-90 * 86_400)
    ward.robot("slow", every=10)
    ward.answer_after("slow", 0.3)
    ward.robot("picky", qos=best_effort, frame="odom")
    ward.node("picky", "gui").create_subscription(Odometry, "odom", print, 10)
    ward.robot("runaway", speed=0.2)
    for name in ("tf_a", "tf_b"):
        ward.robot(name, frame="odom").create_publisher(PoseStamped, "/tf", 1)
    ward.stream(ward.robot("y_up"), "mocap", mocap((-3.0, 1.5, 0.0), math.pi / 2), best_effort)
    ward.stream(ward.robot("swapped"), "mocap", mocap((5.0, 1.5, 0.0)), best_effort)
    ward.stream(ward.robot("wrong_type"), "mocap", Odometry)
    ward.stream(ward.robot("unlatched"), "amcl_pose", PoseWithCovarianceStamped)


@pytest.fixture(scope="module")
def heard():
    with ExitStack() as stack:
        ward, done = Ward(stack), threading.Event()
        admit(ward)
        thread = threading.Thread(target=ward.publish, args=(done,))
        thread.start()
        stack.callback(thread.join)
        stack.callback(done.set)
        for seconds in (3, 10, 30):  # discovery takes longer on a busy machine
            found = survey(ROSTER, ward.namespace, seconds)
            well, slow = found.robots[0], found.robots[7]
            counted = slow.poses["odometry"].readings, slow.round_trips, well.round_trips
            if min(map(len, counted)) > 3:
                break
        return found


@pytest.mark.parametrize(
    ("robot", "level", "check", "words"),
    [
        ("unguarded", "error", "watchdog", "python3 watchdog.py"),
        ("runaway", "warning", "moving", "keeping an old command"),
        ("teleop", "warning", "type", "sends Twist but"),
        ("deaf", "error", "namespace", "nothing subscribes"),
        ("absent", "error", "missing", "Only 15 of 16 robots answer"),
        ("absent", "error", "missing", "/Absent/odom"),
        ("teleop", "warning", "shared", "past the safety filter"),
        ("twins", "error", "shared", "all publish"),
        ("twins", "error", "shared", "all write"),
        ("late", "warning", "clock", "90 days behind"),
        ("tf_a", "warning", "frames", "share the frame 'odom'"),
        ("picky", "warning", "qos", "gui cannot receive"),
        ("unlatched", "error", "qos", "transient-local"),
        ("slow", "error", "rate", "needs 10 Hz"),
        ("slow", "error", "delay", "the safety filter allows for 0.1 s"),
        ("y_up", "error", "pose", "z up"),
        ("swapped", "warning", "place", "not at its start"),
        ("wrong_type", "error", "type", "is Odometry, but mocap is PoseStamped"),
    ],
)
def test_each_fault_is_found_with_what_to_do(heard, robot, level, check, words):
    findings = examine(ROSTER, heard)
    ours = [f for f in findings if robot in f.robots and (f.level, f.check) == (level, check)]
    assert any(words in f"{each.problem} {each.advice}" for each in ours), findings
    assert all(each.advice for each in findings)


def test_a_well_robot_has_no_finding(heard):
    busy = ("rate", "clock", "delay")  # which a busy machine can cause
    assert not [f for f in examine(ROSTER, heard) if "well" in f.robots and f.check not in busy]
    assert vital_signs(ROSTER, heard)[0]["cmd_vel"] == "TwistStamped"


def test_only_a_link_that_is_always_slow_is_reported(heard):
    def is_reported(*trips):
        robots = [dataclasses.replace(heard.robots[0], round_trips=trips), *heard.robots[1:]]
        findings = examine(ROSTER, dataclasses.replace(heard, robots=robots))
        return any("well" in each.robots and each.check == "delay" for each in findings)

    assert heard.robots[0].round_trips
    assert is_reported(0.2, 0.15, 0.3)
    assert not is_reported(0.9, 0.05, 0.3)
    assert not is_reported(0.9)


def test_best_effort_odometry_with_a_bare_frame_is_heard(heard):
    assert heard.robots[8].poses["odometry"].readings
    assert not [f for f in examine(ROSTER, heard) if "picky" in f.robots and f.check == "frames"]


def test_too_many_nodes_for_a_create3(heard):
    def crowded(count):
        findings = examine(ROSTER, dataclasses.replace(heard, nodes=[("node", "/")] * count))
        return [finding.robots for finding in findings if finding.check == "nodes"]

    assert (crowded(30), crowded(78)) == ([], [("picky",)])


def test_a_robot_without_a_namespace(heard):
    findings = examine(ROSTER, dataclasses.replace(heard, published=["/odom"]))
    assert any("has no namespace" in finding.advice for finding in findings)


def test_the_command_reports_an_empty_network_and_overlapping_starts(tmp_path):
    lab = load_roster("lab")
    crowded = dataclasses.replace(lab.robots[1], start=lab.robots[0].start)
    save_roster(
        dataclasses.replace(lab, robots=(lab.robots[0], crowded, *lab.robots[2:])),
        tmp_path / "r.yaml",
    )
    arguments = ("--namespace", private_namespace("test"), "--seconds", 0.5, "--json")
    done = run("doctor", tmp_path / "r.yaml", *arguments)
    result = json.loads(done.stdout)
    assert (done.returncode, result["ready"]) == (1, False)
    overlap, missing = (each for each in result["findings"] if each["level"] == "error")
    assert "tb1 and tb2 overlap" in overlap["problem"]
    assert missing["robots"] == lab.names
    assert "looks only at its own machine" in missing["advice"]


def test_the_command_refuses_a_bad_namespace():
    assert "must be a ROS name" in refusal("doctor", "lab", "--namespace", "my lab")
