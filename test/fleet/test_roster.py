import contextlib
import copy
import dataclasses

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from swarmlead.errors import InputError
from swarmlead_ros.fleet.graph import RosterOptions, TurtlebotOptions, roster_graph
from swarmlead_ros.fleet.roster import MAX_ROBOTS, load_roster, save_roster
from swarmlead_ros.fleet.supervisor import Supervisor

DOCUMENT = {
    "version": 1,
    "scenario": "lab",
    "arena": {"width": 5, "height": 4},
    "goal": {"x": 1.5, "y": 0.5},
    "goal_radius": 1.0,
    "time_limit": 60,
    "drift": 0.03,
    "centre": {"x": 1, "y": 2, "heading": 0.5},
    "robots": [
        {"name": "a", "model": "burger", "role": "leader", "start": {"x": -1, "y": 0}},
        {"name": "b", "model": "waffle", "pose": "mocap", "start": {"x": -1, "y": 1, "heading": 2}},
        {"name": "c", "model": "turtlebot4", "pose": "amcl", "start": {"x": -2, "y": 0}},
    ],
}


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("rosters") / "roster.yaml"


def read(path, *changes):
    document = copy.deepcopy(DOCUMENT)
    for (*parents, key), value in changes:
        part = document
        for parent in parents:
            part = part[parent]
        part[key] = value
    path.write_text(yaml.safe_dump(document))
    return load_roster(path)


def places(part, parents=()):
    for key, value in enumerate(part) if isinstance(part, list) else part.items():
        yield (*parents, key)
        if isinstance(value, list | dict):
            yield from places(value, (*parents, key))


def test_a_roster_sets_its_scenario(path):
    roster = read(path)
    scenario = roster.load_scenario()
    assert (scenario.agents, scenario.leaders, scenario.steps) == (3, 1, 600)
    assert (scenario.arena.width, scenario.arena.height, scenario.goal_radius) == (500, 400, 100)
    assert [robot.pose_topics for robot in roster.robots] == [
        {"odometry": "a/odom"},
        {"mocap": "/vrpn_mocap/b/pose"},
        {"odometry": "c/odom", "amcl": "c/amcl_pose"},
    ]
    assert all(robot.watchdog for robot in roster.robots)
    save_roster(roster, path)
    assert load_roster(path) == roster


def test_a_scenario_without_a_filter_gets_one(path):
    scenario = read(path, (["scenario"], "rally")).load_scenario()
    assert scenario.safety
    assert scenario.sensing.delay >= 1


def test_a_roster_as_people_type_it(path):
    clean = read(path)
    path.write_bytes(
        "\N{BYTE ORDER MARK}Arena: [5, 4]\r\nGoal: {X: '1,5', Y: .5}\r\ngoal radius: 1\r\n"
        "Time-Limit: 6e1\r\ndrift: 0,03\r\ncentre: [1, 2, 0.5]\r\n\r\nRobots:\r\n"
        "- {Name: /a, Model: Burger, Role: LEADER, pose: odom, start: [\N{MINUS SIGN}1, 0]}\r\n"
        "- {name: b, model: Waffle Pi, pose: Motion capture, start: [-1, 1, 2]}  # spare\r\n"
        "- {name: c, model: TurtleBot 4, pose: AMCL, start: {y: 0, x: -2}}\r\n".encode()
    )
    assert load_roster(path) == clean


@pytest.mark.parametrize(
    ("place", "value", "words"),
    [
        (["version"], 2, "version is 2"),
        (["goal", "x"], 2.6, "the goal .* is outside the arena"),
        (["goal", "x"], "nan", "goal.x"),
        (["gaol"], 1, "did you mean 'goal'"),
        (["scenario"], "flock", "not a rally"),
        (["robots"], [], "needs 2 to"),
        (["robots"], DOCUMENT["robots"] * MAX_ROBOTS, "needs 2 to"),
        (["robots", 0, "role"], "follower", "at least one robot needs 'role: leader'"),
        (["robots", 0, "model"], "burgher", "did you mean 'burger'"),
        (["robots", 0, "name"], "b", "2 robots have the name 'b'"),
        (["robots", 0, "name"], "tb-1", "must start with a letter"),
        (["robots", 0, "topic"], "c/odom", "2 robots have the topic"),
        (["robots", 0, "watchdog"], False, "keeps its last command for ever"),
        (["robots", 1, "onboard"], True, "only a leader"),
        (["robots", 0, "start", "heading"], 90, "radians, not degrees"),
        (["robots", 0, "start", "x"], -100, "a's start .* is outside the arena"),
    ],
)
def test_a_bad_roster_is_refused_with_its_cause(path, place, value, words):
    with pytest.raises(InputError, match=words):
        read(path, (place, value))


VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.floats(-3, 3)
    | st.text(max_size=9),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("xy"), inner),
    max_leaves=4,
)


@settings(max_examples=300)
@given(st.sampled_from(list(places(DOCUMENT))), VALUES)
def test_any_value_gives_a_roster_that_runs_or_a_clear_error(path, place, value):
    with contextlib.suppress(InputError):
        roster = read(path, (place, value))
        assert Supervisor(roster, 100).orders(0.0) == {row: [0, 0] for row in range(3)}


@settings(max_examples=150)
@given(st.integers(0, 500), st.integers(0, 20), st.binary(max_size=6))
def test_any_damage_gives_a_roster_or_a_clear_error(path, at, lost, noise):
    text = yaml.safe_dump(DOCUMENT).encode()
    path.write_bytes(text[:at] + noise + text[at + lost :])
    try:
        assert len(load_roster(path).robots) >= 2
    except InputError as error:
        assert str(path) in str(error)


def parts(options, **more):
    return {part.name: part.parameters for part in roster_graph(options, **more)}


def test_the_graph_of_a_real_fleet_waits_to_be_armed():
    graph = parts(TurtlebotOptions(roster="lab"))
    nodes = {"fleet_bridge", "leader_controller", "follower_controller", "observer", "rviz2"}
    assert set(graph) == nodes
    assert graph["fleet_bridge"]["arm_when_ready"] is False
    assert "tb1" not in str(graph["observer"])
    with pytest.raises(InputError, match="roster is missing"):
        roster_graph(TurtlebotOptions())


def test_an_onboard_leader_is_driven_by_neither_controller(path):
    lab = load_roster("lab")
    robots = (dataclasses.replace(lab.robots[0], onboard=True), *lab.robots[1:])
    save_roster(dataclasses.replace(lab, robots=robots), path)
    graph = parts(RosterOptions(roster=str(path)))
    assert graph["leader_controller"]["robots"] == ["tb2"]
    assert graph["follower_controller"]["leave_out"] == ["tb1", "tb2"]


def test_overlapping_starts_are_refused_before_anything_starts(path):
    read(path, (["robots", 1, "start", "y"], 0.3))
    with pytest.raises(InputError, match="a and b overlap"):
        roster_graph(RosterOptions(roster=str(path)))
