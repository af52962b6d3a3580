"""A differential-drive robot with a TurtleBot's size, mass and limits."""

import math
from typing import NamedTuple
from xml.etree.ElementTree import Element

from swarmlead_gazebo.sdf import Colour, at, collision, element, shape, system, visual
from swarmlead_ros.fleet.roster import Robot

POSES_A_SECOND = 20
LEADER, FOLLOWER, _DARK = (0.84, 0.2, 0.0), (0.0, 0.3, 0.7), (0.06, 0.06, 0.06)
_WHEEL_SHARE = 0.05  # of the mass
_WHEEL_WIDTH = 0.018
_CASTER_RADIUS = 0.01


class Build(NamedTuple):
    """What only a physics engine needs to know of a model, in SI units."""

    length: float
    width: float
    height: float
    mass: float
    wheel_radius: float
    is_round: bool


BUILDS = {
    "burger": Build(0.138, 0.178, 0.192, 1.0, 0.033, False),
    "waffle": Build(0.281, 0.306, 0.141, 1.8, 0.033, False),
    "turtlebot4": Build(0.342, 0.339, 0.351, 3.945, 0.036, True),
}


def model_name(robot: Robot) -> str:
    """Gazebo's name for a robot. No roster name has `__` or ends in `_`, so none can clash."""
    return "world_" if robot.name == "world" else robot.name.replace("/", "__")


def robot_model(robot: Robot) -> Element:
    """The model, with its origin on the floor below the middle of the axle."""
    build, body, start = BUILDS[robot.model], robot.body, robot.start
    limits = {
        "linear_velocity": body.max_speed,
        "angular_velocity": body.max_turn,
        "linear_acceleration": body.acceleration,
        "angular_acceleration": 2 * body.acceleration / body.track,
    }
    drive = system(
        "diff-drive",
        left_joint="left_axle",
        right_joint="right_axle",
        wheel_separation=body.track,
        wheel_radius=build.wheel_radius,
        odom_publish_frequency=POSES_A_SECOND,
        frame_id=f"{robot.name}/odom",
        child_frame_id=f"{robot.name}/base_footprint",
        **{f"max_{key}": limit for key, limit in limits.items()},
        **{f"min_{key}": -limit for key, limit in limits.items()},
    )
    true_pose = system(
        "pose-publisher",
        publish_model_pose=True,
        publish_nested_model_pose=True,  # early Harmonic releases publish nothing without it
        publish_link_pose=False,
        update_frequency=POSES_A_SECOND,
    )
    return element(
        "model",
        model_name(robot),
        _base(robot),
        *_wheel("left", body.track / 2, build),
        *_wheel("right", -body.track / 2, build),
        drive,
        true_pose,
        pose=(start.x, start.y, 0, 0, 0, start.heading),
    )


def _base(robot: Robot) -> Element:
    """It collides as the whole circle that the body sweeps, which errs on the side of contact."""
    build, radius = BUILDS[robot.model], robot.body.radius
    mass, tall = build.mass * (1 - 2 * _WHEEL_SHARE), build.height - _CASTER_RADIUS
    hull = shape("cylinder", radius=radius, length=tall)
    caster = shape("sphere", radius=_CASTER_RADIUS)
    return element(
        "link",
        "base",
        # Low and behind the axle, so that the hardest braking does not lift the caster.
        _inertial(mass, radius, at(x=-0.15 * radius, z=build.wheel_radius)),
        collision("body", hull, at(z=_CASTER_RADIUS + tall / 2)),
        collision("caster", caster, at(x=-0.75 * radius, z=_CASTER_RADIUS), grip=0),
        *_looks(build, radius, LEADER if robot.role == "leader" else FOLLOWER),
    )


def _looks(build: Build, radius: float, colour: Colour) -> list[Element]:
    turret, width = 0.035, build.width - 2 * _WHEEL_WIDTH
    tall = build.height - turret - _CASTER_RADIUS
    if build.is_round:
        chassis, middle = shape("cylinder", radius=build.width / 2, length=tall), 0.0
    else:  # the axle is ahead of the middle
        chassis, middle = shape("box", size=(build.length, width, tall)), -0.17 * radius
    lidar = shape("cylinder", radius=turret, length=turret)
    nose = shape("box", size=(build.length / 2, 0.025, 0.004))
    return [
        visual("chassis", chassis, at(x=middle, z=_CASTER_RADIUS + tall / 2), colour),
        visual("lidar", lidar, at(x=middle, z=build.height - turret / 2), _DARK),
        visual("nose", nose, at(x=middle + build.length / 4, z=build.height - turret), (1, 1, 1)),
    ]


def _wheel(side: str, y: float, build: Build) -> tuple[Element, Element]:
    """It collides as a sphere, which touches at one point, so the track is exact in a turn."""
    radius, name = build.wheel_radius, f"{side}_wheel"
    tyre = shape("cylinder", radius=radius, length=_WHEEL_WIDTH)
    link = element(
        "link",
        name,
        _inertial(_WHEEL_SHARE * build.mass, radius, at()),
        collision("tyre", shape("sphere", radius=radius), at()),
        visual("tyre", tyre, at(roll=math.pi / 2), _DARK),
        pose=at(y=y, z=radius),
    )
    axis = element("axis", xyz=(0, 1, 0))
    joint = element("joint", f"{side}_axle", axis, parent="base", child=name)
    joint.set("type", "revolute")
    return link, joint


def _inertial(mass: float, radius: float, pose: tuple[float, ...]) -> Element:
    """Of a solid ball."""
    moment = 0.4 * mass * radius**2
    inertia = element("inertia", ixx=moment, iyy=moment, izz=moment)
    return element("inertial", None, inertia, mass=mass, pose=pose)
