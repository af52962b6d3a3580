"""A roster: the robots of one lab, their room and their goal, in metres, radians and seconds."""

import dataclasses
import json
import math
import re
from collections import Counter
from dataclasses import MISSING, dataclass
from pathlib import Path
from typing import Literal

import numpy as np
import yaml
from numpy.typing import NDArray

from swarmlead.errors import InputError
from swarmlead.files import CONFIG, find_file, write_text
from swarmlead.scenario import MAX_DELAY, Arena, Scenario, load_scenario
from swarmlead.settings import Settings, bounded, choose, read_settings
from swarmlead_ros.fleet.models import MODELS, Model

VERSION = 1
MAX_ROBOTS = 200
LATENCY = 0.1  # the least, from pose to wheels, that the safety filter allows for
_WORD = r"[A-Za-z][A-Za-z0-9]*(_[A-Za-z0-9]+)*"
ROS_NAME = re.compile(rf"/?{_WORD}(/{_WORD})*")
_FAR = 500.0
_SOURCES = ("odometry", "mocap", "amcl")
_ALIASES = {
    "model": {"waffle_pi": "waffle", "turtlebot_4": "turtlebot4"},
    "pose": {"odom": "odometry", "motion_capture": "mocap"},
}


@dataclass(frozen=True)
class Point(Settings):
    x: float = bounded(MISSING, -_FAR, _FAR)
    y: float = bounded(MISSING, -_FAR, _FAR)


@dataclass(frozen=True)
class Start(Point):
    heading: float = 0.0

    def __post_init__(self) -> None:
        super().__post_init__()
        if abs(self.heading) > 6.3:
            raise InputError(f"heading is {self.heading:g}, but must be in radians, not degrees")


@dataclass(frozen=True)
class Robot(Settings):
    name: str
    model: str
    start: Start
    role: Literal["follower", "leader"] = "follower"
    pose: str = "odometry"
    topic: str | None = None  # of the pose source, if it is not the usual one
    watchdog: bool = True
    onboard: bool = False  # a leader whose controller runs on the robot

    def __post_init__(self) -> None:
        for key, name in (("name", self.name), ("topic", self.topic)):
            if name is not None and not (len(name) <= 100 and ROS_NAME.fullmatch(name)):
                raise InputError(
                    f"{key} is '{name}', but must start with a letter and hold at most 100 "
                    "letters, digits and single underscores"
                )
        for key, choices in (("model", MODELS), ("pose", _SOURCES)):
            word = choose(getattr(self, key), [*choices, *_ALIASES[key]], key)
            object.__setattr__(self, key, _ALIASES[key].get(word, word))
        object.__setattr__(self, "name", self.name.removeprefix("/"))
        if not (self.watchdog or self.body.stops_itself):
            raise InputError(f"a {self.model} keeps its last command for ever: it needs a watchdog")
        if self.onboard and self.role != "leader":
            raise InputError("onboard is true, but only a leader's controller can run on its robot")

    @property
    def body(self) -> Model:
        return MODELS[self.model]

    @property
    def pose_topics(self) -> dict[str, str]:
        """The topic of each source that this robot's pose is made from."""
        usual = {
            "odometry": f"{self.name}/odom",
            "mocap": f"/vrpn_mocap/{self.name}/pose",
            "amcl": f"{self.name}/amcl_pose",
        }
        helper = {"odometry": usual["odometry"]} if self.pose == "amcl" else {}
        return helper | {self.pose: self.topic or usual[self.pose]}


_ORIGIN = Start(0.0, 0.0)


@dataclass(frozen=True)
class Roster(Settings):
    """A robot's id on the wire is its row in `robots`."""

    robots: tuple[Robot, ...]
    goal: Point
    scenario: str = "lab"
    arena: Arena | None = None  # this and the next two default to the scenario's
    goal_radius: float | None = bounded(None, 0.05, _FAR)
    time_limit: float | None = bounded(None, 1, 86_400)
    drift: float = bounded(0.015, 0, 0.5)  # the odometry error allowed for, per metre driven
    centre: Start = _ORIGIN  # of the room, as motion capture and AMCL see it

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 2 <= len(self.robots) <= MAX_ROBOTS:
            raise InputError(f"robots has {len(self.robots)} entries, but needs 2 to {MAX_ROBOTS}")
        topics = [topic for robot in self.robots for topic in robot.pose_topics.values()]
        for what, words in (("name", self.names), ("topic", topics)):
            word, count = Counter(words).most_common(1)[0]
            if count > 1:
                raise InputError(f"{count} robots have the {what} '{word}'")
        if not 0 < len(self.leaders) < len(self.robots):
            raise InputError(
                "at least one robot needs 'role: leader', and at least one must follow"
            )

    @property
    def names(self) -> list[str]:
        return [robot.name for robot in self.robots]

    @property
    def leaders(self) -> list[int]:
        return [row for row, robot in enumerate(self.robots) if robot.role == "leader"]

    @property
    def start_poses(self) -> NDArray[np.float64]:
        return np.array([dataclasses.astuple(robot.start) for robot in self.robots])

    @property
    def radii(self) -> NDArray[np.float64]:
        return np.array([robot.body.radius for robot in self.robots])

    def load_scenario(self) -> Scenario:
        """The roster's scenario with its robots, room and time limit. It always has the filter."""
        scenario = load_scenario(self.scenario)
        metres, seconds = scenario.scale.metres, scenario.scale.seconds
        if scenario.model != "rally":
            raise InputError(f"scenario '{self.scenario}' is not a rally")
        if not (self.arena or scenario.arena):
            raise InputError(f"scenario '{self.scenario}' has no arena, so the roster needs one")
        lag = min(math.ceil(round(LATENCY / seconds, 6)), MAX_DELAY)
        return scenario.changed(
            sensing={"delay": max(scenario.sensing.delay, lag)},
            agents=len(self.robots),
            leaders=len(self.leaders),
            arena=self.arena and {key: size / metres for key, size in vars(self.arena).items()},
            goal_radius=self.goal_radius and self.goal_radius / metres,
            steps=self.time_limit and max(round(self.time_limit / seconds), 1),
        )


def half_arena(scenario: Scenario) -> NDArray[np.float64]:
    """How far the walls are from the origin along x and y, in metres."""
    arena = scenario.arena
    sides = (arena.width, arena.height) if arena else (math.inf, math.inf)
    return np.array(sides) * scenario.scale.metres / 2


def outside_arena(scenario: Scenario, x: float, y: float) -> str | None:
    """Say that a point is outside the arena, if it is."""
    half_x, half_y = np.minimum(half_arena(scenario), 1e6 * scenario.scale.metres)
    if abs(x) <= half_x and abs(y) <= half_y:
        return None
    return f"({x:.4g}, {y:.4g}) is outside the arena, x within ±{half_x:g} and y ±{half_y:g} m"


def misplaced(roster: Roster, scenario: Scenario, poses: NDArray[np.float64]) -> list[str]:
    """Say which robots, at these poses, overlap each other or a wall."""
    names, radii, places = roster.names, roster.radii, poses[:, :2]
    apart = np.linalg.norm(places[:, None] - places, axis=2)
    needed = radii[:, None] + radii
    overlaps = [
        f"{names[a]} and {names[b]} overlap: {apart[a, b]:.2f} m apart, not {needed[a, b]:.2f} m"
        for a, b in np.argwhere(np.triu(apart < needed, 1))
    ]
    outside = np.flatnonzero((abs(places) + radii[:, None] > half_arena(scenario)).any(1))
    return overlaps + [
        f"{names[row]} at ({places[row, 0]:.2f}, {places[row, 1]:.2f}) is not inside the arena"
        for row in outside
    ]


def load_roster(name: str | Path) -> Roster:
    """Read a shipped roster or a YAML file. Its scenario may be a file beside it."""
    path = find_file(name, CONFIG / "rosters", ".yaml", "roster")
    roster = read_settings(Roster, path, VERSION)
    try:
        beside = path.parent / roster.scenario
        if beside.is_file():
            roster = dataclasses.replace(roster, scenario=str(beside.resolve()))
        scenario = roster.load_scenario()
        starts = {f"{robot.name}'s start": robot.start for robot in roster.robots}
        for what, point in {"the goal": roster.goal, **starts}.items():
            if cause := outside_arena(scenario, point.x, point.y):
                raise InputError(f"{what} {cause}")
    except (ValueError, OSError) as error:
        raise InputError(f"{path}: {error}") from None
    return roster


def save_roster(roster: Roster, path: str | Path) -> None:
    """Write a file that `load_roster` reads back."""
    document = json.loads(json.dumps(dataclasses.asdict(roster)))  # lists and plain floats
    write_text(path, yaml.safe_dump({"version": VERSION, **document}, sort_keys=False))
