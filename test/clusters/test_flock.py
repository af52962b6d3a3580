import numpy as np
import pytest

from plain_flock import flock_step
from swarmlead.errors import InputError
from swarmlead.scenario import load_scenario
from swarmlead.swarm.flock import Flock, simulate_flock


def velocities(poses):
    return 2 * np.stack([np.cos(poses[..., 2]), np.sin(poses[..., 2])], axis=-1)


@pytest.mark.parametrize(("leaders", "spread"), [(1, None), (4, None), (0, None), (2, 15.0)])
def test_every_step_agrees_with_plain_numpy(leaders, spread):
    run = simulate_flock(seed=leaders, leaders=leaders, spread=spread, steps=420)
    xy, moving = run.poses[..., :2], velocities(run.poses)
    for t in range(1, len(xy)):
        positions, after = flock_step(xy[t - 1], moving[t - 1], run.leaders, t)
        assert abs(positions - xy[t]).max() < 1e-7
        assert abs(after - moving[t]).max() < 1e-7


def test_plain_numpy_stays_with_the_flock_when_left_to_run():
    run = simulate_flock(seed=5, steps=30)
    state = run.poses[0, :, :2], velocities(run.poses[0])
    for t in range(1, 31):
        state = flock_step(*state, run.leaders, t)
    assert state[0] == pytest.approx(run.poses[-1, :, :2], abs=1e-4)


@pytest.mark.parametrize("path", ["literal", "sinusoid", "random"])
def test_leaders_ignore_the_flock_and_all_stay_in_the_box(path):
    run = simulate_flock(seed=1, leaders=3, path=path)
    other = simulate_flock(seed=1, leaders=3, path=path, flock={"cohesion_weight": 3})
    xy = run.poses[..., :2]
    assert (xy >= 0).all() and (xy <= (800, 400)).all()
    assert np.median(np.linalg.norm(np.diff(xy, axis=0), axis=2)) == pytest.approx(2)
    assert (run.poses[:, run.leaders] == other.poses[:, run.leaders]).all()
    assert (run.poses != other.poses).any()


def leader_path(path):
    run = simulate_flock(seed=2, path=path, agents=2, steps=2000)
    return run.poses[:, run.leaders[0]].T


def test_the_literal_leader_keeps_to_one_vertical_line():
    x, y, _ = leader_path("literal")
    assert np.ptp(x[1:]) < 1 and np.ptp(y) > 200


def test_the_sinusoid_leader_crosses_the_box_on_a_sine_wave():
    x, y, _ = leader_path("sinusoid")
    t = np.arange(400, 2001)
    assert np.ptp(x) > 790
    assert y[t] == pytest.approx(200 + 100 * np.sin(2 * np.pi * t / 400))


def test_the_random_leader_turns_by_the_stated_amount():
    turns = np.angle(np.exp(1j * np.diff(leader_path("random")[2])))
    assert np.median(abs(turns)) == pytest.approx(0.6745 * 0.1, rel=0.1)


def test_single_steps_give_the_same_run():
    scenario = load_scenario("flock", steps=40, leaders=2, flock={"path": "random"})
    flock = Flock(scenario, 7)
    for _ in range(40):
        flock.step()
    assert (flock.poses == simulate_flock(scenario, seed=7).poses[-1]).all()


def test_a_spread_gathers_the_start_about_the_centre():
    start = simulate_flock(agents=2000, steps=1, spread=20).poses[0, :, :2]
    assert start.mean(axis=0) == pytest.approx((400, 200), abs=2)
    assert start.std(axis=0) == pytest.approx(20, rel=0.1)
    wide = simulate_flock(steps=1, spread=5000).poses[..., :2]
    assert (wide >= 0).all() and (wide <= (800, 400)).all()
    assert np.isfinite(simulate_flock(steps=5, spread=0).poses).all()


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"path": "sinusiod"}, "did you mean 'sinusoid'"),
        ({"scenario": "rally"}, "must be 'flock'"),
        ({"agents": 10**6}, "over the limit"),
        ({"flock": {"speed": 500}}, "must fit"),
        ({"seed": -1}, "seed"),
    ],
)
def test_impossible_flocks_are_refused(changes, cause):
    with pytest.raises(InputError, match=cause):
        simulate_flock(**changes)
