"""Each node alone, with the test in the place of the others."""

import math
import subprocess

import numpy as np
import pytest
from geometry_msgs.msg import TwistStamped
from nav_msgs.msg import Odometry
from std_msgs.msg import String

from ros_graph import PATIENCE, running
from swarmlead_ros import wire
from swarmlead_ros.graph import LAUNCHER, REFUSED, NodeSpec
from swarmlead_ros.processes import command_of, private_namespace


@pytest.fixture(scope="module")
def simulator():
    with running([NodeSpec("simulator", {"agents": 3, "leaders": 1, "speed": 4})]) as probe:
        yield probe


def test_a_simulated_robot_obeys_cmd_vel_within_its_limits_and_stands_without_it(simulator):
    odometry = []
    simulator.create_subscription(Odometry, "robot_1/odom", odometry.append, 100)
    publisher = simulator.create_publisher(TwistStamped, "robot_1/cmd_vel", 1)
    command = TwistStamped()
    command.twist.linear.x = 5.0

    def last_step():
        (x0, y0, _), (x1, y1, heading) = (wire.read_pose(m.pose.pose) for m in odometry[-2:])
        before, after = (wire.from_time(m.header.stamp) for m in odometry[-2:])
        ahead = (x1 - x0) * math.cos(heading) + (y1 - y0) * math.sin(heading)
        return ahead / ((after - before) / wire.SECOND)

    simulator.wait(lambda: len(odometry) >= 2)
    assert last_step() == 0
    simulator.wait(lambda: last_step() > 0.19, repeat=lambda: publisher.publish(command))
    assert last_step() == pytest.approx(0.2, abs=1e-4)
    simulator.wait(lambda: last_step() == 0)


def test_the_simulator_pauses_and_goes_on(simulator):
    clock = simulator.collect(wire.CLOCK)
    assert simulator.set("simulator", paused=True).successful
    simulator.wait(lambda: len(clock) >= 3 and clock[-1] == clock[-3])
    paused_at = clock[-1]
    assert simulator.set("simulator", speed=20).successful
    assert simulator.set("simulator", paused=False).successful
    simulator.wait(lambda: clock[-1] > paused_at + wire.SECOND)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"speed": -1.0}, "from 0 to 1,000"),
        ({"speed": math.nan}, "must be a number"),
        ({"speed": 0.0}, "needs lockstep"),
        ({"paused": "perhaps"}, "perhaps"),
        ({"seed": 1}, "read-only"),
    ],
)
def test_a_bad_parameter_is_refused_with_a_reason(simulator, change, reason):
    result = simulator.set("simulator", **change)
    assert not result.successful
    assert reason in result.reason


def test_lockstep_goes_on_without_a_silent_bridge_but_no_node_without_its_launcher():
    patience = {"lockstep": True, "start_timeout": 0.3}
    with (
        subprocess.Popen(["cat"], stdin=subprocess.PIPE) as launcher,
        running(
            [NodeSpec("simulator", patience, environment={LAUNCHER: str(launcher.pid)})]
        ) as probe,
    ):
        states = probe.collect(wire.SIM_STATE)
        probe.wait(lambda: len({state.stamp for state in states}) >= 3)
        assert (states[0].poses == states[-1].poses).all()
        assert "Going on without" in probe.logs()
        launcher.communicate()
        assert probe.processes.children["simulator"].wait(PATIENCE) == 0


def test_a_leader_uses_only_the_goal_and_the_robots_in_its_range():
    with running([NodeSpec("leader_controller", {"robots": ["ada"]})]) as probe:
        ids = np.array([40, 5, 9], np.uint32)
        probe.publisher(wire.NAMES)({5: "ada", 9: "far", 40: "near"})
        probe.publisher(wire.GOAL)((4.0, 0.0))
        answers, send = probe.collect(wire.COMMANDS), probe.publisher(wire.STATE)

        def answer(stamp, near, far, valid=(True, True, True)):
            state = wire.State(stamp, ids, np.array([near, (0, 0, 0), far], float), np.array(valid))
            probe.wait(lambda: answers and answers[-1].stamp == stamp, lambda: send(state))
            assert answers[-1].ids.tolist() == [5]
            return answers[-1].velocities[0].tolist()

        usual = answer(1, near=(-0.2, 0, 0), far=(0.51, 0, 0))
        assert answer(2, near=(-0.2, 0, 0), far=(0, -30, 2)) == usual
        assert answer(3, (-0.2, 0, 0), (0.1, 0, 0), valid=(True, True, False)) == usual
        assert answer(4, near=(0.2, 0.1, 0), far=(0.51, 0, 0)) != usual
        assert answer(5, (-0.2, 0, 0), (0.51, 0, 0), valid=(True, False, True)) == [0, 0]


def test_a_broken_latched_message_does_not_hide_the_good_one():
    with running() as probe:
        probe.publisher(wire.NAMES)({0: "ada"})
        names = probe.collect(wire.NAMES)
        probe.create_publisher(String, wire.NAMES.name, wire.LATCHED).publish(String())
        assert probe.wait(lambda: names, seconds=20) == [{0: "ada"}]


@pytest.mark.parametrize(
    ("node", "reason"),
    [
        (NodeSpec("simulator", {"agents": -4}), "agents is -4"),
        (NodeSpec("leader_controller"), "robots is empty"),
        (NodeSpec("follower_controller", {"scenario": "flock"}), "takes no controller"),
    ],
)
def test_a_node_that_cannot_start_says_why(node, reason):
    command = command_of(node, private_namespace("test"))
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == REFUSED
    assert reason in done.stderr
    assert "Traceback" not in done.stderr
