"""What runs for a fleet in Gazebo, as plain data for gazebo.launch.py and the demo."""

import atexit
import dataclasses
import os
import secrets
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from swarmlead.errors import InputError
from swarmlead.files import check_writable, write_text
from swarmlead_gazebo.channels import bridge_yaml
from swarmlead_gazebo.installation import find_gazebo
from swarmlead_gazebo.rosters import drawn, simulated
from swarmlead_gazebo.world import world_sdf
from swarmlead_ros.fleet.graph import RosterOptions, roster_graph
from swarmlead_ros.fleet.roster import Roster, load_roster, misplaced, save_roster
from swarmlead_ros.graph import Graph, NodeSpec, Program
from swarmlead_ros.parameters import ScenarioParameters, parameter

WORLD_FILE, BRIDGE_FILE, ROSTER_FILE = "swarmlead.sdf", "ros_gz_bridge.yaml", "gazebo_roster.yaml"
MAX_SPEED = 3  # nothing holds Gazebo back for the controllers
# ros2 launch leaves its processes behind on SIGTERM. Only Linux has setpriv.
_END_WITH_PARENT = ("setpriv", "--pdeathsig", "TERM") if shutil.which("setpriv") else ()
_RELAY, _ROS_GZ_BRIDGE = ("swarmlead_gazebo", "relay"), ("ros_gz_bridge", "parameter_bridge")


@dataclass(frozen=True)
class GazeboOptions(RosterOptions, ScenarioParameters):
    roster: str = parameter("", "A roster's file, or 'lab'. Empty: draw robots from the scenario.")
    scenario: str = parameter("lab", "Without a roster: a shipped scenario or a YAML file.")
    pose: Literal["odometry", "mocap"] | None = parameter(
        None, "Every robot's pose source, 'odometry' or 'mocap' (true poses), if not the roster's."
    )
    speed: float = parameter(1.0, "The most times real time that Gazebo runs.", (0.01, MAX_SPEED))
    scores: str = parameter("", "A folder in which to keep trials' scores.")
    gui: bool = parameter(False, "Open Gazebo's window.")
    pictures: str = parameter("", "A folder in which a camera saves the room every 5 s.")
    folder: str = parameter("", "A folder in which to keep the world and the bridge's topics.")
    bridge: Literal["relay", "ros_gz_bridge"] | None = parameter(
        "relay", "'ros_gz_bridge' or our 'relay'."
    )


@dataclass(frozen=True)
class LaunchOptions(GazeboOptions):
    bridge: Literal["relay", "ros_gz_bridge"] | None = parameter(
        None, "'ros_gz_bridge' or our 'relay'. Empty: ros_gz_bridge if it is installed."
    )


def roster_of(options: GazeboOptions) -> Roster:
    """The robots in Gazebo."""
    if not options.roster:
        return simulated(drawn(options.scenario, options.load(), options.seed), options.pose)
    for field in dataclasses.fields(ScenarioParameters):
        if getattr(options, field.name) != getattr(GazeboOptions, field.name):
            raise InputError(f"{field.name} cannot be given with a roster, which settles it")
    roster = load_roster(Path(options.roster).expanduser())
    if causes := misplaced(roster, roster.load_scenario(), roster.start_poses):
        raise InputError(f"{options.roster}: at the start, {'; '.join(causes[:5])}")
    return simulated(roster, options.pose)


def leaders_of(options: GazeboOptions) -> list[str]:
    roster = roster_of(options)
    return [roster.names[row] for row in roster.leaders]


def gazebo_graph(options: GazeboOptions) -> Graph:
    """Write the world and the bridge's topics, and return Gazebo and all around it."""
    roster = roster_of(options)
    folder = _folder(options.folder)
    save_roster(roster, folder / ROSTER_FILE)
    fleet = dataclasses.replace(
        options, roster=str(folder / ROSTER_FILE), scores=options.scores or str(folder)
    )
    graph = gazebo_parts(options, roster, folder) + roster_graph(fleet, simulated=True)
    if options.view:
        graph.append(NodeSpec("truth", {"leaders": leaders_of(options)}, "swarmlead_gazebo"))
    return graph


def gazebo_parts(options: GazeboOptions, roster: Roster, folder: Path) -> Graph:
    """Gazebo and its bridge alone: the robots, with nothing that drives them."""
    relayed = options.bridge == "relay" or not (options.bridge or _has_ros_gz_bridge())
    gazebo = find_gazebo(with_python=relayed)
    pictures = Path(options.pictures).expanduser().absolute() if options.pictures else None
    if pictures:
        check_writable(pictures / "room.png")
    write_text(folder / WORLD_FILE, world_sdf(roster, options.speed, pictures))
    write_text(folder / BRIDGE_FILE, bridge_yaml(roster))
    private = {  # from other machines, and from other runs on this one
        "GZ_IP": "127.0.0.1",
        "GZ_PARTITION": os.environ.get("GZ_PARTITION") or f"swarmlead_{secrets.token_hex(4)}",
    }
    sim, environment = (*_END_WITH_PARENT, str(gazebo.gz), "sim"), gazebo.environment | private
    server = (*sim, "-s", "-r", "--headless-rendering", str(folder / WORLD_FILE))
    package, executable = _RELAY if relayed else _ROS_GZ_BRIDGE
    topics = {"config_file": str(folder / BRIDGE_FILE)}
    parts: Graph = [
        Program("gazebo", server, environment),
        NodeSpec(executable, topics, package, environment=private),
    ]
    if options.gui:
        parts.append(Program("gazebo_gui", (*sim, "-g"), environment))
    return parts


def _folder(kept: str) -> Path:
    if kept:
        return Path(kept).expanduser().absolute()
    folder = tempfile.mkdtemp(prefix="swarmlead-gazebo-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


def _has_ros_gz_bridge() -> bool:
    prefixes = filter(None, os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep))
    return any(Path(prefix, "lib", *_ROS_GZ_BRIDGE).is_file() for prefix in prefixes)
