"""Which nodes drive the robots of a roster."""

from dataclasses import dataclass
from pathlib import Path

from swarmlead.errors import InputError
from swarmlead.lead.policy import load_policy
from swarmlead_ros.fleet.roster import load_roster, misplaced
from swarmlead_ros.graph import Graph, NodeSpec, Options, controllers, watchers
from swarmlead_ros.parameters import parameter


@dataclass(frozen=True)
class RosterOptions(Options):
    roster: str = parameter("", "The roster: a YAML file, or 'lab' for the shipped example.")
    trial: bool = parameter(True, "Stop the robots on arrival or at the time limit.")
    scores: str = parameter("", "The folder for trials' scores, if not ~/.ros/swarmlead.")


@dataclass(frozen=True)
class TurtlebotOptions(RosterOptions):
    rviz: bool = parameter(True, "Start rviz2.")


def roster_graph(options: RosterOptions, simulated: bool = False) -> Graph:
    """The bridge, the controllers and the observer.

    `simulated` robots follow the clock topic, share one watchdog, and start without being armed.
    """
    if not options.roster:
        raise InputError("roster is missing; give your robots' file, as in roster:=my_lab.yaml")
    path = str(Path(options.roster).expanduser())
    roster = load_roster(path)
    scenario = roster.load_scenario()
    load_policy(options.policy or None, scenario)  # refuse before anything starts
    if causes := misplaced(roster, scenario, roster.start_poses):
        raise InputError(f"{path}: at the start, {'; '.join(causes[:5])}")
    clock = {"use_sim_time": simulated}
    bridge = {"roster": path, "trial": options.trial, "scores": options.scores}
    graph: Graph = [NodeSpec("fleet_bridge", bridge | clock | {"arm_when_ready": simulated})]
    guarded = [robot.name for robot in roster.robots if robot.watchdog]
    if simulated and guarded:
        graph.append(NodeSpec("watchdog", clock | {"robots": guarded}))
    leaders = [roster.robots[row] for row in roster.leaders]
    driven_here = [robot.name for robot in leaders if simulated or not robot.onboard]
    for part in controllers(roster.scenario, options.policy, [robot.name for robot in leaders]):
        if not (isinstance(part, NodeSpec) and "robots" in part.parameters):
            graph.append(part)
        elif driven_here:
            graph.append(NodeSpec(part.executable, part.parameters | {"robots": driven_here}))
    return graph + watchers(options, scenario)
