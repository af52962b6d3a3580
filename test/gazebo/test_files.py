"""What is generated for Gazebo and its bridge. None of this needs Gazebo."""

import math
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import yaml

pytest.importorskip("rclpy")

from swarmlead.errors import InputError
from swarmlead.lead.control import draw_start
from swarmlead.scenario import load_scenario
from swarmlead_gazebo import installation
from swarmlead_gazebo.channels import bridge_yaml, channels_of, read_channels
from swarmlead_gazebo.graph import GazeboOptions, LaunchOptions, gazebo_graph, roster_of
from swarmlead_gazebo.robot import BUILDS
from swarmlead_gazebo.world import world_sdf
from swarmlead_ros.fleet.models import MODELS
from swarmlead_ros.fleet.roster import load_roster

MIXED = str(Path(__file__).with_name("mixed.yaml"))


@pytest.fixture(scope="module")
def roster():
    return roster_of(GazeboOptions(roster=MIXED))


@pytest.fixture
def prefix(tmp_path, monkeypatch):
    """The files by which an install is recognised; nothing here runs them."""
    for file in ("bin/gz", "lib/python3.14/site-packages/gz/transport14/x", "conda-meta/history"):
        (tmp_path / "gz" / file).parent.mkdir(parents=True)
        (tmp_path / "gz" / file).touch()
    monkeypatch.setenv(installation.VARIABLE, str(tmp_path / "gz"))
    for variable in ("AMENT_PREFIX_PATH", "GZ_PARTITION"):
        monkeypatch.delenv(variable, raising=False)
    return tmp_path / "gz"


def numbers(element, path):
    return [float(word) for word in element.findtext(path).split()]


def parts(options):
    return {part.name: part for part in gazebo_graph(options)}


def test_the_world_has_each_robot_at_its_start_with_its_makers_figures(roster):
    models = ElementTree.fromstring(world_sdf(roster)).findall("world/model")
    names = [model.get("name") for model in models]
    assert names == ["room_", "world_", "lab__waffle", "room", "seen", "located"]
    assert numbers(models[2], "pose") == [0, 0, 0, 0, 0, -2]
    figures = [(0.160, 0.22, 1.0), (0.287, 0.26, 1.8), (0.233, 0.306, 3.945)]
    for model, (track, speed, mass) in zip(models[1:4], figures, strict=True):
        left, right = (numbers(link, "pose")[1] for link in model.findall("link[pose]"))
        assert left - right == pytest.approx(track)
        assert numbers(model, "plugin/wheel_separation") == [track]
        assert numbers(model, "plugin/max_linear_velocity") == [speed]
        assert sum(float(each.text) for each in model.iter("mass")) == pytest.approx(mass)
    assert BUILDS.keys() == MODELS.keys()


def test_the_walls_stand_on_the_arenas_edges(roster):
    room = ElementTree.fromstring(world_sdf(roster)).find("world/model/link")
    for name, axis, edge in (
        ("east", 0, 2.5),
        ("west", 0, -2.5),
        ("north", 1, 2),
        ("south", 1, -2),
    ):
        wall = room.find(f"collision[@name='{name}']")
        half = math.copysign(numbers(wall, "geometry/box/size")[axis] / 2, edge)
        assert numbers(wall, "pose")[axis] - half == pytest.approx(edge)


def test_a_folders_name_stays_text(roster):
    folder = Path("/a & b/<%= 1 %></path>")  # gz passes a world through Ruby's templates
    world = world_sdf(roster, pictures=folder)
    assert "<%" not in world
    assert ElementTree.fromstring(world).findtext(".//save/path") == str(folder)


def test_the_bridge_carries_every_topic_that_the_fleet_uses(roster):
    entries = {entry["ros_topic_name"]: entry for entry in yaml.safe_load(bridge_yaml(roster))}
    assert entries["lab/waffle/cmd_vel"] == {
        "ros_topic_name": "lab/waffle/cmd_vel",
        "gz_topic_name": "/model/lab__waffle/cmd_vel",
        "ros_type_name": "geometry_msgs/msg/Twist",
        "gz_type_name": "gz.msgs.Twist",
        "direction": "ROS_TO_GZ",
    }
    types = {"odometry": "nav_msgs/msg/Odometry", "mocap": "geometry_msgs/msg/PoseStamped"}
    for robot in roster.robots:
        assert robot.watchdog and not robot.onboard
        for source, topic in robot.pose_topics.items():
            assert entries[topic]["ros_type_name"] == types[source]
    assert not [topic for topic in entries if topic.startswith("/")]
    assert (roster.centre.x, roster.centre.y, roster.centre.heading) == (0, 0, 0)


def test_the_relay_reads_the_bridges_file_and_refuses_what_it_cannot_pass(roster, tmp_path):
    path = tmp_path / "bridge.yaml"
    path.write_text(bridge_yaml(roster))
    assert list(read_channels(path)) == channels_of(roster)
    path.write_text(bridge_yaml(roster).replace("gz.msgs.Clock", "gz.msgs.Image"))
    with pytest.raises(InputError, match=r"cannot pass .*Image"):
        read_channels(path)


def test_a_seed_starts_as_in_the_built_in_simulator():
    roster, start = roster_of(GazeboOptions(seed=7, steps=500)), draw_start(load_scenario("lab"), 7)
    np.testing.assert_allclose(roster.start_poses, start.poses)
    np.testing.assert_allclose([roster.goal.x, roster.goal.y], start.goal)
    assert roster.leaders == start.leaders.tolist()
    assert roster.load_scenario().steps == 500
    assert {robot.model for robot in roster.robots} == {"burger"}


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"scenario": "rally"}, "not a rally in an arena"),
        ({"scenario": "flock"}, "not a rally in an arena"),
        ({"agents": 5000}, "200 at most"),
        ({"agents": 200}, "no room"),
        ({"leaders": 0}, "at least one"),
        ({"roster": "lab", "seed": 3}, "seed cannot be given with a roster"),
        ({"speed": 0}, "speed is 0"),
    ],
)
def test_what_cannot_run_is_refused(given, cause):
    with pytest.raises(InputError, match=cause):
        gazebo_graph(GazeboOptions(**given))


def test_the_kept_folder_holds_what_the_graph_reads(prefix, roster, tmp_path):
    graph = parts(GazeboOptions(roster=MIXED, folder=str(tmp_path / "kept"), view=True))
    assert load_roster(graph["fleet_bridge"].parameters["roster"]) == roster
    assert Path(graph["relay"].parameters["config_file"]).read_text() == bridge_yaml(roster)
    assert Path(graph["gazebo"].command[-1]).read_text() == world_sdf(roster)
    assert graph["watchdog"].parameters["robots"] == roster.names
    assert graph["truth"].parameters == {"leaders": ["world"]}


def test_each_run_has_its_own_gazebo_on_this_machine_only(prefix):
    first, second = parts(GazeboOptions()), parts(GazeboOptions())
    assert first["relay"].environment.items() <= first["gazebo"].environment.items()
    assert first["relay"].environment["GZ_IP"] == "127.0.0.1"
    assert first["relay"].environment != second["relay"].environment


def test_a_launch_takes_ros_gz_bridge_where_it_is_installed(prefix, tmp_path, monkeypatch):
    assert "relay" in parts(LaunchOptions())
    (tmp_path / "lib/ros_gz_bridge").mkdir(parents=True)
    (tmp_path / "lib/ros_gz_bridge/parameter_bridge").touch()
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(tmp_path))
    assert parts(LaunchOptions())["parameter_bridge"].package == "ros_gz_bridge"
    assert "relay" in parts(GazeboOptions())


def test_a_missing_gazebo_or_missing_bindings_come_with_advice(prefix):
    (prefix / "lib").rename(prefix / "gone")
    assert installation.find_gazebo(with_python=False).prefix == prefix
    with pytest.raises(InputError, match=r"no Python bindings.*make gazebo"):
        installation.find_gazebo(with_python=True)
    (prefix / "bin/gz").unlink()
    with pytest.raises(InputError, match=r"no bin/gz.*make gazebo"):
        installation.find_gazebo(with_python=False)
