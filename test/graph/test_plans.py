"""The graph as data, and lockstep as logic: nothing here starts a node."""

import os

import pytest

from swarmlead import InputError
from swarmlead_ros.graph import SimOptions, sim_graph, true_leaders
from swarmlead_ros.processes import keep_discovery_local
from swarmlead_ros.sim.lockstep import Lockstep


def nodes(**options):
    return {node.name: node.parameters for node in sim_graph(SimOptions(**options))}


def test_the_observer_is_told_neither_the_leaders_nor_the_seed():
    assert nodes(seed=1)["observer"] == nodes(seed=2, leaders=9)["observer"]


def test_each_robot_has_one_controller():
    graph, leaders = nodes(leaders=5), true_leaders(SimOptions(leaders=5))
    assert len(leaders) == 5
    assert graph["leader_controller"]["robots"] == leaders
    assert graph["follower_controller"]["leave_out"] == leaders
    assert "leader_controller" not in nodes(leaders=0)


def test_a_flock_needs_no_controllers():
    assert list(nodes(scenario="flock")) == ["simulator", "observer"]


@pytest.mark.parametrize(
    ("options", "per_robot"),
    [({"agents": 20}, True), ({"agents": 21}, False), ({"agents": 50, "per_robot": True}, True)],
)
def test_a_small_fleet_has_topics_for_each_robot(options, per_robot):
    graph = nodes(**options)
    assert graph["simulator"]["per_robot"] is graph["fleet_bridge"]["per_robot"] is per_robot


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"agents": 10_001}, "10,000 at most"),
        ({"agents": 201, "per_robot": True}, "200 robots at most"),
        ({"speed": 0, "lockstep": False}, "needs lockstep"),
        ({"speed": -1}, "speed is -1"),
        ({"leaders": 50}, "fewer than agents"),
        ({"policy": "missing.json"}, "missing.json"),
        ({"scenario": "ralley"}, "ralley"),
    ],
)
def test_bad_options_are_refused_before_anything_starts(options, cause):
    with pytest.raises(InputError, match=cause):
        nodes(**options)


def test_lockstep_lets_each_party_lag_by_its_own_allowance():
    lockstep = Lockstep({"driver": 0, "listener": 3})
    assert lockstep.awaited(0) == ["driver", "listener"]
    lockstep.heard("listener", 0)
    lockstep.heard("driver", 3)
    lockstep.heard("stranger", 0)
    assert lockstep.awaited(3) == []
    assert lockstep.awaited(4) == ["driver", "listener"]


def test_lockstep_waits_again_for_a_party_that_comes_back():
    lockstep = Lockstep({"driver": 0})
    lockstep.give_up(0)
    assert lockstep.left_behind("driver")
    assert lockstep.awaited(9) == []
    lockstep.heard("driver", 9)
    assert lockstep.awaited(10) == ["driver"]


def test_a_shell_set_up_for_robots_cannot_widen_discovery(monkeypatch):
    shell = {
        "ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET",
        "ROS_STATIC_PEERS": "robot.invalid",
        "ROS_DISCOVERY_SERVER": "robot.invalid:11811",
        "FASTRTPS_DEFAULT_PROFILES_FILE": "lab.xml",
        "RMW_IMPLEMENTATION": "rmw_zenoh_cpp",
    }
    monkeypatch.setattr(os, "environ", environment := dict(shell))
    keep_discovery_local()
    assert not set(shell.values()) & set(environment.values())
    assert environment["ROS_AUTOMATIC_DISCOVERY_RANGE"] == "LOCALHOST"
