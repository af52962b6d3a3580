"""The roster that the fleet bridge is given for robots in Gazebo."""

import dataclasses
from pathlib import Path
from typing import Literal

from swarmlead.errors import InputError
from swarmlead.lead.start import draw_start
from swarmlead.scenario import Scenario
from swarmlead_gazebo.channels import true_pose_topic
from swarmlead_ros.fleet.models import MODELS
from swarmlead_ros.fleet.roster import MAX_ROBOTS, Point, Robot, Roster, Start
from swarmlead_ros.graph import robot_names


def simulated(roster: Roster, pose: Literal["odometry", "mocap"] | None = None) -> Roster:
    """The same robots, on topics inside the namespace. True poses replace mocap and AMCL."""

    def in_gazebo(robot: Robot) -> Robot:
        # DiffDrive has no timeout, so even a TurtleBot4 needs the watchdog.
        robot = dataclasses.replace(robot, watchdog=True, onboard=False)
        if (pose or robot.pose) == "odometry":
            return dataclasses.replace(robot, pose="odometry", topic=None)
        return dataclasses.replace(robot, pose="mocap", topic=true_pose_topic(robot))

    robots = tuple(map(in_gazebo, roster.robots))
    return dataclasses.replace(roster, robots=robots, centre=Start(0.0, 0.0))


def drawn(name: str, scenario: Scenario, seed: int) -> Roster:
    """The start, goal and leaders that the built-in simulator has for this seed."""
    if not (scenario.model == "rally" and scenario.arena and scenario.safety):
        raise InputError(
            f"scenario '{name}' is not a rally in an arena, which robots with bodies need; "
            "use 'lab' or a copy of it"
        )
    if scenario.agents > MAX_ROBOTS:
        raise InputError(f"agents is {scenario.agents:,}, but Gazebo takes {MAX_ROBOTS} at most")
    if not scenario.leaders:
        raise InputError("leaders is 0, but a fleet needs at least one")
    start, metres = draw_start(scenario, seed), scenario.scale.metres
    model = _largest_model(scenario.safety.clearance * metres)
    robots = tuple(
        Robot(
            robot,
            model,
            Start(x * metres, y * metres, heading),
            role="leader" if row in start.leaders else "follower",
            pose="mocap",
        )
        for row, (robot, (x, y, heading)) in enumerate(
            zip(robot_names(range(scenario.agents)), start.poses.tolist(), strict=True)
        )
    )
    return Roster(
        robots,
        Point(*(start.goal * metres).tolist()),
        str(Path(name).resolve()) if Path(name).is_file() else name,
        time_limit=max(scenario.steps * scenario.scale.seconds, 1.0),
    )


def _largest_model(clearance: float) -> str:
    fitting = [name for name, model in MODELS.items() if 2 * model.radius <= clearance]
    if not fitting:
        raise InputError(f"safety.clearance is {clearance:g} m, too little for any TurtleBot")
    return max(fitting, key=lambda name: MODELS[name].radius)
