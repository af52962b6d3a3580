from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import plain_rally
from swarmlead import FollowerRule, InputError, evaluate, load_scenario, simulate
from swarmlead.lead import control
from swarmlead.lead.inputs import INPUTS, PAPER_INPUTS
from swarmlead.lead.policy import BASELINE, Policy, weight_count


def random_policy(inputs=INPUTS, seed=0):
    weights = np.random.default_rng(seed).normal(size=weight_count(len(inputs), 6))
    return Policy.from_weights(inputs, weights)


@pytest.mark.parametrize(
    ("policy", "changes"),
    [
        (BASELINE, {"leaders": 12}),
        (random_policy(PAPER_INPUTS), {}),
        (random_policy(), {"agents": 100, "leaders": 24, "start": {"distance": 60}}),
        (random_policy(INPUTS[::-3]), {"agents": 17, "rule": "priority"}),
        (random_policy(), {"agents": 400, "leaders": 30, "spread": 150, "steps": 8}),
    ],
)
def test_each_step_equals_plain_numpy(policy, changes):
    run = simulate(policy=policy, seed=5, **{"steps": 60} | changes)
    poses = run.poses.astype(float)
    for before, after in pairwise(poses):
        expected = plain_rally.step(run.scenario, policy, before, run.leaders, run.goal)
        assert after[:, :2] == pytest.approx(expected[:, :2], abs=1e-3)
        assert abs(plain_rally.wrap(after[:, 2] - expected[:, 2])).max() < 5e-4


@settings(max_examples=15)
@given(
    st.integers(0, 99),
    st.integers(200, 330),
    st.tuples(*[st.sampled_from([0.05, 0.3, 3, 30])] * 2),
    st.sampled_from([0, 1e3, 1e9, np.nan]),
)
def test_the_grid_finds_every_neighbour_in_any_shape_of_swarm(seed, agents, spread, stray):
    poses = np.random.default_rng(seed).normal(size=(agents, 3)) * [*spread, 1]
    poses[0, :2] += stray
    scenario = load_scenario(motion={"max_turn": np.pi})
    units = (poses * [100, 100, 1]).astype(np.float32).astype(float)
    expected = [plain_rally.follower_turn(units, n, scenario.followers) for n in range(1, agents)]
    turns = control.follower_commands(scenario, poses)[1:, 1] * scenario.scale.seconds
    assert abs(plain_rally.wrap(turns - expected)).max() < 1e-3


@pytest.mark.parametrize(
    ("other", "turn"),
    [
        ((0, 0.19, 0), -0.165),  # too near on the left: away
        ((0, 0.25, 0.1), 0.1),  # alongside: its heading
        ((0, 0.49, 0), 0.165),  # far on the left: toward
        ((0, 0.51, 1), 0),  # out of sight
        ((0, 0, 1), 0),  # on the same spot: no direction
    ],
)
def test_zones_turn_a_follower_as_known_on_paper(other, turn):
    commands = control.follower_commands(load_scenario(), np.array([(0, 0, 0), other], float))
    assert commands[0] == pytest.approx([0.2, turn / 0.1], abs=1e-5)


def test_scores_follow_their_definitions():
    run = simulate(policy="baseline", leaders=12, steps=700, seed=1, goal_radius=40)
    distance = np.linalg.norm(np.delete(run.poses, run.leaders, 1)[..., :2] - run.goal, axis=2)
    weights = 1 - np.cos(np.pi * np.arange(701) / 700)
    assert run.score.error == pytest.approx(np.average(distance.mean(1), weights=weights), 1e-5)
    assert 0 < run.score.percent_reached == pytest.approx(100 * np.mean(distance[-1] <= 40))
    assert run.score.leader_speed == pytest.approx(1)


def test_the_start_is_the_papers():
    start = simulate(agents=5000, steps=1, policy="baseline").poses[0]
    assert np.linalg.norm(start[:, :2].mean(0)) == pytest.approx(400, abs=0.5)
    assert start[:, :2].var(0) == pytest.approx([50, 50], rel=0.08)
    assert start[:, 2].std() == pytest.approx(np.pi / np.sqrt(3), rel=0.05)


def test_baseline_leaders_reproduce_the_published_table():
    published = {
        50: [0.04, 0.02, 21.21, 64.67, 89.92, 97.98],
        100: [0.01, 0.01, 5.05, 43.43, 75.76, 93.94],
    }
    gaps = [
        evaluate(policy="baseline", agents=n, leaders=n * share // 100, trials=40).percent_reached
        - percent
        for n, row in published.items()
        for share, percent in zip(range(4, 25, 4), row, strict=True)
    ]
    assert np.abs(gaps).mean() < 8


@pytest.mark.parametrize("changes", [{}, {"agents": 300, "leaders": 9, "spread": 200}, "lab"])
def test_the_functions_that_nodes_call_retrace_the_kernel(changes):
    scenario = load_scenario("lab") if changes == "lab" else load_scenario(**changes)
    policy, run = random_policy(), simulate(scenario, random_policy(), seed=3, steps=200)
    poses, goal, leaders = control.draw_start(scenario, 3)
    under_way = [np.zeros((scenario.agents, 2))] * scenario.sensing.delay
    following, leading = (control.new_memory(scenario, scenario.agents) for _ in range(2))
    for step in range(200):
        seen = control.sensed(scenario, poses, 3, step)
        commands = control.follower_commands(scenario, seen, following)
        commands[leaders] = control.leader_commands(scenario, policy, seen, leaders, goal, leading)
        under_way.append(control.safe_commands(scenario, seen, commands))
        poses = control.move(scenario, poses, under_way.pop(0))
    assert poses * [100, 100, 1] == pytest.approx(run.poses[-1], abs=1e-4)


@pytest.mark.parametrize("delay", [1, 3])
@pytest.mark.parametrize("bearing", [0.5, -2, 3.14])
def test_late_commands_turn_a_robot_to_its_desired_heading_and_no_further(delay, bearing):
    scenario = load_scenario(sensing={"delay": delay})
    poses, memory, headings = np.zeros((1, 3)), control.new_memory(scenario, 1), []
    under_way, goal = [np.zeros((1, 2))] * delay, 1e4 * plain_rally.unit(bearing)
    for _ in range(30):
        under_way.append(control.leader_commands(scenario, BASELINE, poses, [0], goal, memory))
        poses = control.move(scenario, poses, under_way.pop(0))
        headings.append(poses[0, 2])
    reach = 0.165 * np.maximum(np.arange(1, 31) - delay, 0)
    assert headings == pytest.approx(np.clip(bearing, -reach, reach), abs=1e-3)


def test_a_leader_ignores_what_it_cannot_sense():
    near = np.array([[0, 0, 0.3], [0.2, 0.1, 1]])
    crowd = np.vstack([near, [[0.51, 0, 2], [3, 3, 0], [np.nan] * 3]])
    alone, among = (
        control.leader_commands(load_scenario(), random_policy(), poses, [0], (1, 1))
        for poses in (near, crowd)
    )
    assert alone.tolist() == among.tolist()


def test_noise_has_the_stated_size_and_is_new_in_each_step():
    scenario, still = load_scenario(sensing={"noise": 2}), np.zeros((50, 3))
    noise = np.array([control.sensed(scenario, still, 7, step) for step in range(400)])
    assert noise[..., :2].std() == pytest.approx(0.02, rel=0.03)
    for one, other in [(noise[1:, :, 0], noise[:-1, :, 0]), (noise[..., 0], noise[..., 1])]:
        assert abs(np.corrcoef(one.ravel(), other.ravel())[0, 1]) < 0.03


def test_leaders_that_drop_out_move_as_followers():
    run = simulate(policy="baseline", leaders=4, steps=40, variation={"dropout": 0.5})
    speeds = np.linalg.norm(np.diff(run.poses[:, run.leaders, :2], axis=0), axis=2).round(2)
    assert speeds[:20].tolist() == [[1, 1, 1, 1]] * 20
    assert speeds[20:].tolist() == [[2, 2, 1, 1]] * 20


def test_results_depend_on_the_seed_and_not_on_the_workers():
    one, three, other = (
        evaluate("rough", trials=9, steps=900, workers=workers, seed=seed).errors.tolist()
        for workers, seed in [(1, 0), (3, 0), (1, 1)]
    )
    assert one == three != other


def test_a_users_rule_runs_in_the_kernel():
    def fade(distance):
        return np.exp(-distance / 30) ** 2

    def align(other, zones):
        return fade(other.distance) * other.heading_x, fade(other.distance) * other.heading_y

    run = simulate(policy="baseline", rule=FollowerRule("align", align), steps=200, leaders=0)
    polarisation = np.linalg.norm(plain_rally.unit(run.poses[..., 2]).mean(1), axis=1)
    assert polarisation[0] < 0.4
    assert polarisation[-1] > 0.9


def test_a_rule_that_branches_is_told_what_to_write():
    def branching(other, zones):
        return (1.0, 0.0) if other.distance < 5 else (0.0, 1.0)

    with pytest.raises(InputError, match=r"'mine' does not compile.*np\.where"):
        simulate(policy="baseline", rule=FollowerRule("mine", branching), steps=1)
