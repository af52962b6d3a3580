"""What is wrong with one robot's topics, and what to do about it."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise, product
from typing import Literal, NamedTuple

from rclpy.duration import Infinite
from rclpy.qos import QoSCompatibility, QoSProfile, qos_check_compatible

from swarmlead_ros.fleet.doctor.survey import Endpoint, Sighting, Topic
from swarmlead_ros.fleet.links import POSE_TYPES, pose_qos
from swarmlead_ros.fleet.roster import Robot, Roster
from swarmlead_ros.fleet.stream import STALE_SECONDS, Pose, near, usable
from swarmlead_ros.fleet.tracking import in_room
from swarmlead_ros.watchdog import GUARD_SUFFIX, NAME, OUTPUT_QOS

# Discovery reports "no deadline" as an infinite one, which rclpy holds against an unset one.
_COMMAND_QOS = QoSProfile(
    depth=1,
    reliability=OUTPUT_QOS.reliability,
    durability=OUTPUT_QOS.durability,
    deadline=Infinite,
    liveliness_lease_duration=Infinite,
)
_LEAST_RATE = 10.0
_CLOCK_SECONDS = 0.5
_STILL_METRES, _STILL_RADIANS = 0.05, 0.2
_START_METRES, _START_RADIANS = 0.3, 0.5
_SOURCE_ADVICE = {
    "odometry": "Restart the robot's bringup, with the roster's name as its namespace.",
    "mocap": "Start vrpn_mocap, and name the rigid body after the robot or give its 'topic'.",
    "amcl": "Start AMCL in the robot's namespace, and give it an initial pose.",
}
WIFI = "Use a 5 GHz network of the fleet's own, switch off Wi-Fi power saving and stop cameras."


class Finding(NamedTuple):
    level: Literal["error", "warning"]  # an error keeps the fleet from a safe run
    check: str
    problem: str
    advice: str
    robots: tuple[str, ...] = ()


def is_absent(sighting: Sighting) -> bool:
    odometry = sighting.poses.get("odometry")
    return not (sighting.output.subscribers or (odometry and odometry.publishers))


def rate_of(topic: Topic) -> float:
    span = topic.arrivals[-1] - topic.arrivals[0] if topic.arrivals else 0.0
    return (len(topic.arrivals) - 1) / span if span > 0 else 0.0


def clock_offset(topic: Topic) -> float | None:
    """How far the publisher's clock is ahead of ours, in seconds."""
    pairs = zip(topic.readings, topic.arrivals, strict=True)
    return max((reading.stamp / 1e9 - arrival for reading, arrival in pairs), default=None)


def steady_source(sighting: Sighting) -> Topic:
    """The topic that must keep coming; AMCL is silent while its robot stands."""
    return sighting.poses.get("odometry") or sighting.poses["mocap"]


def room_pose(roster: Roster, sighting: Sighting) -> Pose:
    """Where motion capture or AMCL last saw the robot, or NaN."""
    topic = sighting.poses.get("mocap") or sighting.poses.get("amcl")
    if topic and topic.readings:
        return in_room(roster.centre, topic.readings[-1].pose)
    return math.nan, math.nan, math.nan


def examine_robot(
    roster: Roster, robot: Robot, sighting: Sighting, nodes: Sequence[tuple[str, str]]
) -> list[Finding]:
    if is_absent(sighting):
        return []
    findings = [*_commands(robot, sighting, nodes), *_timing(steady_source(sighting))]
    for source, topic in sighting.poses.items():
        findings += _pose_source(source, topic)
    for topic in sighting.topics:
        findings += _mismatches(topic)
    seen, start = room_pose(roster, sighting), robot.start
    if usable(seen) and not near(
        seen, (start.x, start.y, start.heading), _START_METRES, _START_RADIANS
    ):
        problem = "is seen at ({:.2f}, {:.2f}), heading {:.2f}, not at its start".format(*seen)
        advice = "If it stands at its start, its pose is another robot's, or has the wrong axes."
        findings.append(Finding("warning", "place", problem, advice))

    def general(text: str) -> str:  # so that the same finding on many robots reads as one
        return re.sub(rf"/{robot.name}\b", "/NAME", text)

    return [
        Finding(level, check, general(problem), general(advice), (robot.name,))
        for level, check, problem, advice, _ in findings
    ]


def _commands(
    robot: Robot, sighting: Sighting, nodes: Sequence[tuple[str, str]]
) -> Iterator[Finding]:
    output, home = sighting.output, sighting.namespace
    if not output.subscribers:
        advice = (
            "Its base listens under another name. Give every part of the robot the same namespace "
            "(turtlebot4-setup also sets the Create 3's), and restart it."
        )
        yield Finding("error", "namespace", f"nothing subscribes to {output.name}", advice)
    for taker in output.subscribers:
        if taker.namespace == home and taker.kind not in ("Twist", "TwistStamped"):
            problem = f"{taker} takes {taker.kind} on {output.name}"
            yield Finding("error", "type", problem, "It must take Twist or TwistStamped.")
        elif taker.namespace == home and (why := _incompatible(_COMMAND_QOS, taker.qos)):
            problem = f"{taker} cannot receive commands: {why}"
            yield Finding("error", "qos", problem, "Subscribe with the default QoS.")
    if robot.watchdog and (NAME, home) not in nodes and not sighting.request.subscribers:
        advice = f"On the robot, run: python3 watchdog.py --ros-args -r __ns:={home}"
        yield Finding("error", "watchdog", "has no watchdog, so it will not be driven", advice)
    ours = (NAME, NAME + GUARD_SUFFIX) if robot.watchdog else ("fleet_bridge",)
    if others := [writer for writer in output.publishers if writer.node not in ours]:
        problem = f"{_names(others)} can also write {output.name}, past the safety filter"
        advice = "End it, or keep it idle during trials."
        yield Finding("warning", "shared", problem, advice)
    for topic, writers in (
        (sighting.request, sighting.request.publishers),
        (output, [writer for writer in output.publishers if writer.node == ours[0]]),
    ):
        if len(writers) > 1:
            problem = f"{_names(writers)} all write {topic.name}"
            advice = "Keep one. One that was killed stays listed for about 20 s."
            yield Finding("error", "shared", problem, advice)


def _pose_source(source: str, topic: Topic) -> Iterator[Finding]:
    wanted, trouble = POSE_TYPES[source].__name__, False
    if len(topic.publishers) > 1:
        problem = f"{_names(topic.publishers)} all publish {topic.name}"
        yield Finding("error", "shared", problem, "Give each robot a namespace of its own.")
    for publisher in topic.publishers:
        if publisher.kind != wanted:
            trouble, problem = True, f"{topic.name} is {publisher.kind}, but {source} is {wanted}"
            yield Finding("error", "type", problem, "Correct the robot's 'pose' or 'topic'.")
        elif why := _incompatible(publisher.qos, pose_qos(source)):
            trouble, problem = True, f"the bridge cannot receive {topic.name}: {why}"
            advice = "Publish it reliable and transient-local, as AMCL does."
            yield Finding("error", "qos", problem, advice)
    if not (topic.readings or trouble):
        problem = (
            f"{topic.name} is silent" if topic.publishers else f"nothing publishes {topic.name}"
        )
        yield Finding("error", "pose", problem, _SOURCE_ADVICE[source])
    poses = [reading.pose for reading in topic.readings]
    if not all(map(usable, poses)):
        advice = "Stand it upright. Motion capture must stream with z up, and see its markers."
        yield Finding("error", "pose", f"{topic.name} is NaN or not upright", advice)
    elif source != "amcl" and not all(
        near(poses[0], pose, _STILL_METRES, _STILL_RADIANS) for pose in poses
    ):
        advice = "If no trial is running, it is keeping an old command, or its pose jumps."
        yield Finding("warning", "moving", f"{topic.name} shows it moving", advice)


def _timing(topic: Topic) -> Iterator[Finding]:
    if not topic.readings:
        return
    gap = max((later - earlier for earlier, later in pairwise(topic.arrivals)), default=0.0)
    if (rate := rate_of(topic)) < _LEAST_RATE:
        problem = f"{topic.name} comes at {rate:.1f} Hz, but needs {_LEAST_RATE:g} Hz"
        yield Finding("error", "rate", problem, WIFI)
    elif gap > STALE_SECONDS:
        problem = f"{topic.name} pauses for over {STALE_SECONDS:g} s, which stops the robot"
        yield Finding("warning", "rate", problem, WIFI)
    if abs(offset := clock_offset(topic) or 0.0) > _CLOCK_SECONDS:
        size = f"{abs(offset) / 86_400:.0f} days" if abs(offset) > 2e5 else f"{abs(offset):.1f} s"
        problem = f"its clock is {size} {'ahead' if offset > 0 else 'behind'}"
        advice = "The bridge does not mind, but AMCL, TF and bags do: synchronise it with chrony."
        yield Finding("warning", "clock", problem, advice)


def _mismatches(topic: Topic) -> Iterator[Finding]:
    """Pairs of other nodes that will never hear each other, and get no error for it."""
    for writer, reader in product(topic.publishers, topic.subscribers):
        if writer.kind != reader.kind:
            problem = (
                f"on {topic.name}, {writer} sends {writer.kind} but {reader} takes {reader.kind}"
            )
            advice = "Give both one type; a TurtleBot3's follows enable_stamped_cmd_vel."
            yield Finding("warning", "type", problem, advice)
        elif why := _incompatible(writer.qos, reader.qos):
            problem = f"{reader} cannot receive {topic.name}: {why}"
            yield Finding("warning", "qos", problem, "Subscribe best-effort and volatile.")


def _incompatible(offered: QoSProfile, asked: QoSProfile) -> str | None:
    verdict, reason = qos_check_compatible(offered, asked)
    if verdict != QoSCompatibility.ERROR:
        return None
    return reason.split(";")[0].removeprefix("ERROR: ").lower()


def _names(endpoints: Sequence[Endpoint]) -> str:
    return ", ".join(sorted(map(str, endpoints)))
