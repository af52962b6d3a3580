"""The whole graph, as separate processes over real DDS."""

import signal
from itertools import pairwise

import numpy as np
import pytest

from graph_stress import stress
from ros_graph import distance_from_kernel, running
from swarmlead.swarm.flock import simulate_flock
from swarmlead_ros import observer_wire, wire
from swarmlead_ros.graph import SimOptions, sim_graph, true_leaders

STEP = wire.SECOND // 10
MICROMETRE = 1e-6


def test_two_swarms_in_two_namespaces_each_follow_the_kernel_and_their_own_orders():
    north_options = SimOptions(seed=3, speed=0, trial=False)
    south_options = SimOptions(scenario="lab", seed=4, speed=0, trial=False)
    with (
        running(sim_graph(north_options, ["probe"])) as north,
        running(sim_graph(south_options, ["probe"])) as south,
    ):
        southern, south_clock = south.frames(), south.collect(wire.CLOCK)
        south_status = south.collect(wire.STATUS)
        assert distance_from_kernel(south, southern, south_options) < MICROMETRE
        assert south.call(wire.STOP).success

        northern, north_status = north.frames(), north.collect(wire.STATUS)
        assert distance_from_kernel(north, northern, north_options) < MICROMETRE
        goal = northern[-1].poses[:, :2].mean(0) * 1.5  # away from the first goal, the origin
        send_goal = north.publisher(wire.GOAL_POSE)
        north.wait(
            lambda: north_status and north_status[-1]["goal"] == goal.tolist(),
            repeat=lambda: send_goal(goal),
        )
        north.wait(lambda: north_status[-1]["percent_reached"] >= 90)

        south_status.clear()
        assert not south.wait(lambda: south_status)[-1]["armed"]
        assert south_status[-1]["goal"] != goal.tolist()
        assert south_clock == sorted(south_clock)
        assert {len(frame.ids) for frame in southern} == {8}
        assert all(b.stamp - a.stamp == STEP for a, b in pairwise(northern))

        for name in list(north.processes.children):
            assert north.end(name, signal.SIGINT) == 0
        assert "Traceback" not in north.logs()


def test_the_flock_equals_the_library_and_is_observed():
    options = SimOptions(scenario="flock", seed=2, steps=80, speed=0)
    with running(sim_graph(options, ["probe"])) as probe:
        frames, truth = probe.frames(), probe.collect(wire.TRUTH)
        likeliest = probe.collect(observer_wire.LIKELIEST)
        probe.wait(lambda: truth and likeliest and likeliest[-1]["stamp"] == 80 * STEP)
        probe.wait(lambda: len(frames) == 81)
    expected = simulate_flock(seed=2, steps=80)
    assert np.array([f.poses for f in frames]) == pytest.approx(expected.poses * [0.01, 0.01, 1])
    assert truth[0]["ids"] == expected.leaders.tolist()
    assert truth[0]["leaders"] == true_leaders(options)
    assert 0 < likeliest[-1]["probability"] <= 1


def test_the_graph_outlives_crashes_clock_jumps_and_broken_messages():
    result = stress("lab", steps=1200, crashes=2)
    assert result.kills >= 2
    assert result.broken_messages >= 20
    assert result.bad_commands == 0
    assert max(result.growth.values()) < 20
    assert result.distance_from_kernel < MICROMETRE
