"""Which nodes run with which parameters, as plain data for the launch files and the demo."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from swarmlead.errors import InputError
from swarmlead.files import CONFIG
from swarmlead.lead.policy import load_policy
from swarmlead.lead.start import draw_start
from swarmlead.scenario import Scenario
from swarmlead.settings import Settings
from swarmlead.swarm.flock import Flock
from swarmlead_ros.parameters import ScenarioParameters, parameter

MAX_SIMULATED = 10_000
SMALL_FLEET = 20  # beyond this, rclpy spends more on each robot's topics than on the robots
MAX_PER_ROBOT = 200
MAX_SPEED = 1000
_FLOCK_EPS = 40.0  # the published optimum, in units
REFUSED = 2  # the exit status of a node that was given bad input
# Idle pool threads would spin on the cores that the other nodes need.
NODE_ENVIRONMENT = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
LAUNCHER = "SWARMLEAD_LAUNCHER"  # in a node's environment: the process that it must not outlive
REMAPPINGS = (("/clock", "clock"),)  # each namespace has its own time


@dataclass(frozen=True)
class NodeSpec:
    """A node, named after its executable unless `name` says otherwise."""

    executable: str
    parameters: dict[str, Any] = field(default_factory=dict)
    package: str = "swarmlead_ros"
    name: str = ""
    arguments: tuple[str, ...] = ()
    environment: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        # ROS cannot pass None or an empty list, so those leave the node's default.
        values = {k: list(v) if isinstance(v, tuple) else v for k, v in self.parameters.items()}
        given = {key: value for key, value in values.items() if value not in (None, "", [])}
        object.__setattr__(self, "parameters", given)
        object.__setattr__(self, "name", self.name or self.executable)


@dataclass(frozen=True)
class Program:
    """A process that is not a ROS node."""

    name: str
    command: tuple[str, ...]
    environment: dict[str, str] = field(default_factory=dict)


Graph = list[NodeSpec | Program]


@dataclass(frozen=True)
class Options(Settings):
    """What every back end takes. Each field is a launch argument."""

    policy: str = parameter("", "A policy file or 'baseline', if not the scenario's champion.")
    record: str = parameter("", "A folder in which to record an MCAP bag.")
    view: bool = parameter(False, "Serve the browser view.")
    port: int = parameter(5006, "The browser view's port.", (0, 65535))
    rviz: bool = parameter(False, "Start rviz2.")


@dataclass(frozen=True)
class SimulatedRobots(ScenarioParameters):
    """What the simulator and its bridge must agree on."""

    per_robot: bool | None = parameter(
        None, f"Give each simulated robot odom and cmd_vel. Unset: up to {SMALL_FLEET} robots."
    )

    def has_robot_topics(self, agents: int) -> bool:
        if self.per_robot and agents > MAX_PER_ROBOT:
            raise InputError(f"per_robot takes {MAX_PER_ROBOT} robots at most, not {agents:,}")
        return agents <= SMALL_FLEET if self.per_robot is None else self.per_robot


@dataclass(frozen=True)
class SimOptions(Options, SimulatedRobots):
    speed: float = parameter(
        1.0, "Times real time; 0 is as fast as the controllers answer.", (0, MAX_SPEED)
    )
    lockstep: bool = parameter(True, "Wait for each step's commands, so that a seed repeats.")
    trial: bool = parameter(True, "Stop the robots on arrival or at the time limit.")


def robot_names(ids: Sequence[int]) -> list[str]:
    """What simulated robots are called."""
    return [f"robot_{robot}" for robot in ids]


def step_length(scenario: Scenario) -> int:
    """One step in the nanoseconds of a stamp."""
    return round(scenario.scale.seconds * 1e9)


def check_simulated(scenario: Scenario, speed: float, lockstep: bool) -> None:
    """Refuse what the simulator cannot run."""
    if scenario.agents > MAX_SIMULATED:
        raise InputError(
            f"agents is {scenario.agents:,}, but the ROS simulator takes {MAX_SIMULATED:,} at "
            "most; `swarmlead simulate` takes more"
        )
    if speed == 0 and not lockstep:
        raise InputError("speed is 0, as fast as the controllers answer, which needs lockstep")


def controllers(scenario: str, policy: str, leaders: Sequence[str]) -> Graph:
    """One node for the robots named in `leaders`, and one for all the others."""
    following = NodeSpec("follower_controller", {"scenario": scenario, "leave_out": list(leaders)})
    leading = {"scenario": scenario, "policy": policy, "robots": list(leaders)}
    return [NodeSpec("leader_controller", leading), following] if leaders else [following]


def watchers(options: Options, scenario: Scenario, every_frame: bool = False) -> Graph:
    """The observer, and the recorder, browser view and rviz if they are asked for."""
    reach = 0.8 * scenario.followers.attraction_radius
    eps = (_FLOCK_EPS if scenario.model == "flock" else reach) * scenario.scale.metres
    graph: Graph = [NodeSpec("observer", {"eps": eps, "every_frame": every_frame})]
    if options.record:
        graph.append(NodeSpec("recorder", {"folder": str(Path(options.record).expanduser())}))
    if options.view:
        graph.append(NodeSpec("view", {"port": options.port}))
    if options.rviz:
        layout = str(CONFIG / "rviz" / "swarm.rviz")
        graph.append(NodeSpec("rviz2", package="rviz2", arguments=("-d", layout)))
    return graph


def true_leaders(options: ScenarioParameters) -> list[str]:
    """The names of the robots that lead in the built-in simulator."""
    scenario = options.load()
    begin = draw_start if scenario.model == "rally" else Flock
    return robot_names(begin(scenario, options.seed).leaders.tolist())


def sim_graph(options: SimOptions, listeners: Sequence[str] = ()) -> Graph:
    """The built-in simulator and all around it. Lockstep also waits for the nodes `listeners`."""
    scenario = options.load()
    check_simulated(scenario, options.speed, options.lockstep)
    shared = {f.name: getattr(options, f.name) for f in dataclasses.fields(ScenarioParameters)}
    shared["per_robot"] = options.has_robot_topics(scenario.agents)
    every_frame = options.speed == 0 or bool(listeners)  # else a slow observer skips frames
    waited_for = ["observer"] * every_frame + ["recorder"] * bool(options.record) + list(listeners)
    pace = {"speed": options.speed, "lockstep": options.lockstep, "listeners": waited_for}
    graph: Graph = [NodeSpec("simulator", shared | pace)]
    if scenario.model == "rally":  # a flock steers itself
        leaders = true_leaders(options)
        if leaders:
            load_policy(options.policy or None, scenario)  # refuse before anything starts
        graph.append(NodeSpec("fleet_bridge", shared | {"trial": options.trial}))
        graph += controllers(options.scenario, options.policy, leaders)
    return graph + watchers(options, scenario, every_frame)
