"""What the bridge answers the simulator."""

import numpy as np
import pytest
from scipy.spatial.distance import pdist

from swarmlead.errors import InputError
from swarmlead.scenario import load_scenario
from swarmlead_ros.fleet.lockstep import Lockstep
from swarmlead_ros.fleet.trial import Trial, closest_approach

IDS, VALID, STEP = np.arange(3, dtype=np.uint32), np.ones(3, np.bool_), 100_000_000
POSES = np.array([[-3.0, 0, 0], [-3, 1, 0], [-3, 2, 0]])
FORWARD = np.array([[0.1, 0.0]] * 3)


@pytest.fixture
def lockstep():
    scenario = load_scenario("lab", agents=3, leaders=1, steps=5)
    return Lockstep(Trial(scenario, [0], (2, 0), 100), command_timeout=2, start_timeout=9)


def step(lockstep, number, poses=POSES, answering=IDS, now=0.0):
    lockstep.open(number * STEP, IDS, poses, VALID, now)
    lockstep.answers.receive(number * STEP, answering, FORWARD[: len(answering)])
    return lockstep.answer(now)


def test_a_dead_controller_is_waited_for_once_and_its_robots_stand(lockstep):
    assert step(lockstep, 0) == pytest.approx(FORWARD)
    assert step(lockstep, 1, answering=IDS[:2]) is None
    assert lockstep.answer(2.0)[:, 0] == pytest.approx([0.1, 0.1, 0])
    assert step(lockstep, 2, answering=IDS[:2])[:, 0] == pytest.approx([0.1, 0.1, 0])
    assert lockstep.troubles() == {2: "no controller"}
    assert step(lockstep, 3) == pytest.approx(FORWARD)


def test_late_commands_and_unknown_robots_are_ignored(lockstep):
    step(lockstep, 0)
    lockstep.open(STEP, IDS, POSES, VALID, 0.0)
    lockstep.answers.receive(0, IDS, FORWARD)
    lockstep.answers.receive(STEP, IDS + 7, FORWARD)
    assert not lockstep.answer(2.0).any()


def test_a_nan_pose_keeps_its_last_place_and_stands(lockstep):
    step(lockstep, 0)
    commands = step(lockstep, 1, POSES * [[1], [np.nan], [1]])
    assert commands[:, 0] == pytest.approx([0.1, 0, 0.1])
    assert (lockstep.poses == POSES).all()


def test_a_clock_that_goes_back_starts_a_new_trial_unless_stopped(lockstep):
    for number in range(6):
        commands = step(lockstep, number)
    assert (lockstep.trial.outcome, commands.any()) == ("timeout", False)
    assert step(lockstep, 0).any()
    step(lockstep, 1)
    lockstep.trial.stop()
    assert not step(lockstep, 0).any()


def test_arrival_counts_followers_only(lockstep):
    step(lockstep, 0, np.array([[-3.0, 0, 0], [2, 1, 0], [-3, 2, 0]]))
    assert (lockstep.trial.armed, lockstep.trial.scores()["percent_reached"]) == (True, 50)
    assert not step(lockstep, 1, np.array([[-3.0, 0, 0], [2, 1, 0], [2, 0.5, 0]])).any()
    scores = lockstep.trial.scores()
    assert (scores["outcome"], scores["seconds"], scores["closest_approach"]) == (
        "arrived",
        0.1,
        0.5,
    )


def test_a_goal_outside_the_arena_is_refused(lockstep):
    with pytest.raises(InputError, match="outside the arena"):
        lockstep.trial.move_goal(np.array([0, 3.1]))


@pytest.mark.parametrize("robots", [2, 9, 300])
def test_closest_approach_agrees_with_all_pairs(robots):
    poses = np.random.default_rng(robots).normal(size=(robots, 3))
    assert closest_approach(poses, np.inf) == pytest.approx(pdist(poses[:, :2]).min())
