"""What is wrong with a roster or with a fleet as a whole, and what to do about it."""

import os
from collections.abc import Iterator
from typing import Any

import numpy as np

from swarmlead.lead.control import percent_reached
from swarmlead.lead.policy import load_policy
from swarmlead_ros.fleet.doctor.robot_findings import (
    WIFI,
    Finding,
    clock_offset,
    examine_robot,
    is_absent,
    rate_of,
    room_pose,
    steady_source,
)
from swarmlead_ros.fleet.doctor.survey import Survey
from swarmlead_ros.fleet.roster import Roster, misplaced

_CREATE3_NODES = 60  # its log complains at 66, and it is overloaded near 78
_FEWEST_TRIPS = 3  # the first may wait for discovery
_DISCOVERY_SERVER = "use a Fast DDS discovery server in place of simple discovery"


def examine(roster: Roster, survey: Survey) -> list[Finding]:
    """Every finding, errors first. Those that differ only in their robot are made one."""
    findings = [*_roster(roster), *_absent(roster, survey), *_network(roster, survey)]
    for robot, sighting in zip(roster.robots, survey.robots, strict=True):
        findings += examine_robot(roster, robot, sighting, survey.nodes)
    findings += [*_delays(roster, survey), *_places(roster, survey)]
    merged: dict[Finding, tuple[str, ...]] = {}
    for finding in findings:
        key = finding._replace(robots=())
        merged[key] = merged.get(key, ()) + finding.robots
    whole = [key._replace(robots=robots) for key, robots in merged.items()]
    return sorted(whole, key=lambda finding: finding.level)


def vital_signs(roster: Roster, survey: Survey) -> list[dict[str, Any]]:
    return [
        {
            "name": robot.name,
            "pose": robot.pose,
            "rate": rate_of(steady_source(sighting)),
            "clock_offset": clock_offset(steady_source(sighting)),
            "cmd_vel": ", ".join(sorted({taker.kind for taker in sighting.output.subscribers})),
        }
        for robot, sighting in zip(roster.robots, survey.robots, strict=True)
    ]


def _roster(roster: Roster) -> Iterator[Finding]:
    scenario, starts = roster.load_scenario(), roster.start_poses
    load_policy(None, scenario)
    for cause in misplaced(roster, scenario, starts):
        yield Finding("error", "start", f"at the start, {cause}", "Move them in the roster.")
    metres, followers = scenario.scale.metres, scenario.followers
    apart = np.linalg.norm(starts[:, None, :2] - starts[:, :2], axis=2)
    np.fill_diagonal(apart, np.inf)
    sight = followers.attraction_radius * metres
    if alone := [roster.names[row] for row in np.flatnonzero(apart.min(1) >= sight)]:
        problem = f"starts more than {sight:g} m from every other robot, so it sees none"
        yield Finding("warning", "start", problem, "Start the robots closer.", tuple(alone))
    if percent_reached(scenario, starts, roster.leaders, (roster.goal.x, roster.goal.y)) == 100:
        advice = "Move the goal, or lower goal_radius."
        yield Finding("warning", "start", "the followers start at the goal", advice)
    if followers.repulsion_radius * metres < 2 * roster.radii.max():
        problem = f"scenario '{roster.scenario}' packs robots closer than their bodies allow"
        advice = "Raise its followers' radii, and train a policy for it."
        yield Finding("warning", "scenario", problem, advice)


def _absent(roster: Roster, survey: Survey) -> Iterator[Finding]:
    pairs = list(zip(roster.names, survey.robots, strict=True))
    absent = tuple(name for name, sighting in pairs if is_absent(sighting))
    if not absent:
        return
    listed = {f"{sighting.namespace}/odom" for _, sighting in pairs}
    strays = [t for t in survey.published if t.endswith("/odom") and t not in listed]
    if "/odom" in strays:
        advice = (
            "A robot publishes /odom, so it has no namespace. Give it its name: namespace:=NAME "
            "on a TurtleBot3's robot.launch.py, ROBOT_NAMESPACE in turtlebot4-setup."
        )
    elif len(absent) < len(pairs):
        advice = (
            f"Only {len(pairs) - len(absent)} of {len(pairs)} robots answer. Check power, Wi-Fi "
            f"and ROS_DOMAIN_ID; if the ones that answer vary, {_DISCOVERY_SERVER}."
        )
    else:
        names = ("ROS_DOMAIN_ID", "RMW_IMPLEMENTATION", "ROS_DISCOVERY_SERVER")
        ours = [f"{name}={os.environ.get(name, '')}" for name in names]
        advice = f"Start the robots on this network with this shell's {', '.join(ours)}."
        reach = os.environ.get("ROS_AUTOMATIC_DISCOVERY_RANGE")
        if reach in ("LOCALHOST", "OFF") or os.environ.get("ROS_LOCALHOST_ONLY") == "1":
            advice += (
                " This shell looks only at its own machine: unset ROS_AUTOMATIC_DISCOVERY_RANGE "
                "and ROS_LOCALHOST_ONLY."
            )
    if strays:
        advice += f" Not in the roster: {', '.join(sorted(strays)[:8])}."
    yield Finding("error", "missing", "not found on the network", advice, absent)


def _network(roster: Roster, survey: Survey) -> Iterator[Finding]:
    create3s = tuple(robot.name for robot in roster.robots if robot.model == "turtlebot4")
    if create3s and len(survey.nodes) > _CREATE3_NODES:
        problem = f"the network has {len(survey.nodes)} nodes, which can overload a Create 3"
        advice = f"End the nodes that you do not need, or {_DISCOVERY_SERVER}."
        yield Finding("warning", "nodes", problem, advice, create3s)
    broadcasters = {publisher.namespace for publisher in survey.shared_tf.publishers}
    by_frame: dict[str, list[str]] = {}
    for name, sighting in zip(roster.names, survey.robots, strict=True):
        odometry = sighting.poses.get("odometry")
        if odometry and odometry.readings and sighting.namespace in broadcasters:
            by_frame.setdefault(odometry.readings[-1].frame, []).append(name)
    for frame, names in by_frame.items():
        if len(names) > 1:
            advice = (
                "swarmlead reads no TF, but AMCL and rviz do: remap /tf to tf in each robot's "
                "namespace, or prefix its frames."
            )
            yield Finding(
                "warning", "frames", f"share the frame '{frame}' on /tf", advice, (*names,)
            )


def _delays(roster: Roster, survey: Survey) -> Iterator[Finding]:
    scenario = roster.load_scenario()
    allowed = scenario.sensing.delay * scenario.scale.seconds
    for name, sighting in zip(roster.names, survey.robots, strict=True):
        trips = sighting.round_trips
        if len(trips) >= _FEWEST_TRIPS and min(trips) > allowed:
            problem = (
                f"its link takes {min(trips):.2f} s there and back, but the safety filter allows "
                f"for {allowed:g} s"
            )
            advice = f"{WIFI} Or raise the scenario's sensing.delay."
            yield Finding("error", "delay", problem, advice, (name,))


def _places(roster: Roster, survey: Survey) -> Iterator[Finding]:
    """Where motion capture and AMCL see the robots now."""
    seen = np.array([room_pose(roster, sighting) for sighting in survey.robots])
    for cause in misplaced(roster, roster.load_scenario(), seen):
        advice = "Move the robots. If they are not there, check 'centre', the units and the names."
        yield Finding("error", "place", f"now, {cause}", advice)
