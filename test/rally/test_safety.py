import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import pdist

from swarmlead import Policy, evaluate, load_scenario, simulate
from swarmlead.lead import control
from swarmlead.lead.inputs import INPUTS
from swarmlead.lead.policy import weight_count

BURGER_WIDTH = 0.22
LAB = load_scenario("lab")


@settings(max_examples=60)
@given(st.integers(0, 2**32), st.sampled_from(["lab", "lab12", "lab20"]), st.floats(0.1, 10))
def test_no_policy_makes_bodies_touch_or_leave(seed, name, size):
    weights = size * np.random.default_rng(seed).normal(size=weight_count(len(INPUTS), 4))
    run = simulate(name, Policy.from_weights(INPUTS, weights), seed=seed, leaders=1 + seed % 7)
    metres, arena = run.scenario.scale.metres, run.scenario.arena
    assert run.score.closest_approach * metres > BURGER_WIDTH
    room = np.array([arena.width, arena.height]) / 2 - abs(run.poses[..., :2])
    assert room.min() * metres > BURGER_WIDTH / 2


def test_the_closest_approach_is_the_least_distance_in_the_run():
    run = simulate("lab20", "baseline", steps=500)
    least = min(pdist(poses[:, :2]).min() for poses in run.poses[1:])
    assert run.score.closest_approach == pytest.approx(least, rel=1e-5)


def test_robots_that_all_charge_at_one_point_stay_apart():
    scenario = load_scenario("lab20")
    poses, late, least = control.draw_start(scenario, 0).poses, np.zeros((20, 2)), np.inf
    for _ in range(600):
        bearing = np.arctan2(-poses[:, 1], -poses[:, 0]) - poses[:, 2]
        wanted = np.column_stack([np.full(20, 5.0), 10 * np.sin(bearing)])
        late, due = control.safe_commands(scenario, poses, wanted), late
        poses = control.move(scenario, poses, due)
        least = min(least, pdist(poses[:, :2]).min())
    assert 0.255 < least < 0.4


def test_the_filter_leaves_a_free_robot_and_a_standing_one_alone():
    poses = np.array([[0, 0, 0], [2, 0, 0], [2.3, 0, np.pi]])
    wanted = np.array([[0.15, 0.3], [0, 0], [0.2, 0]])
    safe = control.safe_commands(LAB, poses, wanted)
    assert safe[:2] == pytest.approx(wanted[:2])
    assert safe[2, 0] < 0.06


def test_commands_fit_the_wheels_and_are_never_nan():
    poses = np.array([[0, 0, 0], [2, 0, 0], [np.nan, 0, 0], [-2, 0, 0]])
    wanted = np.array([[9, 9], [np.nan, 1], [0.2, 0], [-1, np.inf]])
    safe = control.safe_commands(LAB, poses, wanted)
    assert safe == pytest.approx(np.array([[0.22 - 1.2 * 0.08, 1.2], [0, 0], [0, 0], [0, 0]]))


@pytest.mark.parametrize("name", ["lab", "lab12", "lab20"])
def test_the_lab_champion_arrives(name):
    assert evaluate(name).percent_reached >= 90
