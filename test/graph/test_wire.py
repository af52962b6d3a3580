import contextlib
import math
import struct

import numpy as np
import pytest
from geometry_msgs.msg import Pose
from hypothesis import given
from hypothesis import strategies as st
from rclpy.serialization import deserialize_message, serialize_message
from sensor_msgs.msg import PointCloud2, PointField
from std_msgs.msg import String

from swarmlead import InputError
from swarmlead_ros import wire

IDS = np.array([7, 2**32 - 1], np.uint32)
POSES = np.array([[0.1, -2.5, 3.0], [1e-9, 4.0, -1.0]])


def sent(topic, value):
    return topic.decode(deserialize_message(serialize_message(topic.encode(value)), topic.message))


def test_a_state_arrives_exactly():
    state = wire.State(10**18 + 1, IDS, POSES, np.array([True, False]))
    np.testing.assert_equal(tuple(sent(wire.STATE, state)), tuple(state))


def test_the_cloud_describes_its_own_points():
    cloud = wire.encode_state(wire.State(0, IDS, POSES, np.ones(2, bool)))
    fields = {field.name: field for field in cloud.fields}
    for name, expected in zip("xyz", (1e-9, 4.0, 0.0), strict=True):
        assert fields[name].datatype == PointField.FLOAT32
        (value,) = struct.unpack_from("<f", cloud.data, cloud.point_step + fields[name].offset)
        assert value == pytest.approx(expected)


@pytest.mark.parametrize("bad", [math.nan, math.inf])
def test_numbers_that_are_not_finite_disable_only_their_robot(bad):
    spoilt = POSES + np.array([[0, bad, 0], [0, 0, 0]])
    state = sent(wire.STATE, wire.State(0, IDS, spoilt, np.ones(2, bool)))
    assert state.valid.tolist() == [False, True]
    commands = sent(wire.COMMANDS, wire.Commands(0, IDS, spoilt[:, :2]))
    assert commands.velocities.tolist() == [[0, 0], [1e-9, 4]]


def test_a_cloud_is_empty_or_refused_unless_it_is_ours():
    assert len(wire.decode_state(PointCloud2()).ids) == 0
    with pytest.raises(InputError, match="fields"):
        wire.decode_state(wire.encode_commands(wire.Commands(0, IDS, POSES[:, :2])))
    cut = wire.encode_state(wire.State(0, IDS, POSES, np.ones(2, bool)))
    cut.data = cut.data[:-1]
    with pytest.raises(InputError, match="size"):
        wire.decode_state(cut)


@given(st.floats(-3.14, 3.14))
def test_a_heading_is_a_turn_about_z(heading):
    pose = Pose()
    wire.write_pose(pose, 1, 2, heading)
    assert wire.read_pose(pose) == pytest.approx((1, 2, heading))


def test_a_goal_must_be_finite_and_in_our_frame():
    goal = wire.encode_goal((1, 2))
    goal.header.frame_id = "odom"
    with pytest.raises(InputError, match="'odom'"):
        wire.decode_goal(goal)
    with pytest.raises(InputError, match="finite"):
        sent(wire.GOAL_POSE, (math.nan, 0))


@given(st.text() | st.text().map(lambda key: '{"names": {"' + key + '": "a"}}'))
def test_any_text_gives_names_or_a_clear_error(text):
    with contextlib.suppress(InputError):
        names = wire.decode_names(String(data=text))
        assert wire.ids_of(names, names.values()).tolist() == list(names)
