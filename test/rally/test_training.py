import json
import signal
import subprocess
import time

import numpy as np
import pytest

from command_line import COMMAND, refusal, run_json
from swarmlead import InputError, evaluate, load_policy, train
from swarmlead.lead.evolution import SEARCHES, PaperEvolution
from swarmlead.lead.inputs import PAPER_INPUTS
from swarmlead.lead.plan import make_plan
from swarmlead.lead.rally import EVALUATION, SELECTION, TRAINING, draw_seeds

TINY = {"agents": 12, "steps": 200, "generations": 12, "trials": 3, "early_stop": False}


def test_the_papers_evolution_keeps_five_and_mutates_ten_copies():
    search = PaperEvolution(4000, None, 15, 0.1, seed=0)
    before = search.ask().copy()
    search.tell(list(range(15, 0, -1)))
    after = search.ask()
    assert (before.mean(), before.std()) == pytest.approx((0, 1), abs=0.02)
    assert after[:5].tolist() == before[:9:-1].tolist()
    from_nearest_parent = (after[5:, None] - after[:5]).std(2).min(1)
    assert from_nearest_parent == pytest.approx([0.1] * 10, rel=0.05)


def test_ga_defaults_are_the_papers_protocol():
    plan = make_plan("ga")
    assert (plan.generations, plan.population, plan.episodes, plan.trials) == (400, 15, 1, 100)
    assert (plan.inputs, plan.hidden_units, plan.step_size) == (PAPER_INPUTS, 6, 0.1)
    assert plan.episode_steps >= 20_000
    assert not plan.early_stop


@pytest.mark.parametrize("method", SEARCHES)
def test_each_search_finds_the_bottom_of_a_bowl(method):
    search = SEARCHES[method](3, None, 15, 0.1, 0)
    for _ in range(80):
        search.tell(((search.ask() - [1, -2, 3]) ** 2).sum(1).tolist())
    assert search.favourite == pytest.approx([1, -2, 3], abs=0.1)


def test_evaluation_shares_no_episode_with_training():
    streams = [draw_seeds(1000, 0, *key) for key in [(EVALUATION,), (TRAINING,), (SELECTION,)]]
    assert len({seed for stream in streams for seed in stream}) == 3000


@pytest.mark.parametrize("scenario", ["rally", "priority"])
def test_default_training_succeeds_where_baseline_leaders_fail(scenario):
    policy = train(scenario, generations=25, trials=30)
    assert evaluate(scenario, policy, trials=30).percent_reached >= 75
    assert evaluate(scenario, "baseline", trials=30).percent_reached < 50


@pytest.mark.parametrize("method", SEARCHES)
def test_the_champion_depends_on_the_seed_and_not_on_the_workers(method):
    one, three, other = (
        train("rough", method=method, workers=workers, seed=seed, **TINY).hidden
        for workers, seed in [(1, 0), (3, 0), (1, 1)]
    )
    assert one == three != other


def interrupted(checkpoint, **options):
    def stop(done, total):
        if done == 7:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(checkpoint=checkpoint, progress=stop, **TINY | options)


@pytest.mark.parametrize("method", SEARCHES)
def test_a_resumed_run_ends_as_an_unbroken_one(method, tmp_path):
    interrupted(tmp_path / "run", method=method)
    seen = []
    resumed = train(
        checkpoint=tmp_path / "run", method=method, progress=lambda n, _: seen.append(n), **TINY
    )
    assert seen[0] == 8
    assert resumed == train(method=method, **TINY)


def test_a_checkpoint_of_another_run_is_refused_and_kept(tmp_path):
    interrupted(tmp_path / "run")
    stored = (tmp_path / "run").read_bytes()
    with pytest.raises(InputError, match="agents was 12, not 13"):
        train(checkpoint=tmp_path / "run", **TINY | {"agents": 13})
    assert (tmp_path / "run").read_bytes() == stored


def test_a_killed_command_resumes_to_the_same_file(tmp_path):
    options = "train --method ga --steps 2500 --generations 200 --trials 2 --workers 1 --out"
    killed, checkpoint = tmp_path / "killed.json", tmp_path / "killed.json.checkpoint"
    with subprocess.Popen([*COMMAND, *options.split(), killed]) as process:
        while not checkpoint.exists() and process.poll() is None:
            time.sleep(0.02)
        process.kill()
    assert process.returncode == -signal.SIGKILL
    assert 0 < len(json.loads(checkpoint.read_text())["costs"]) < 200
    run_json(*options.split(), killed, "--plot", tmp_path / "curve.png")
    train(method="ga", steps=2500, generations=200, trials=2).save(tmp_path / "whole.json")
    assert killed.read_text() == (tmp_path / "whole.json").read_text()
    assert (tmp_path / "curve.png").read_bytes().startswith(b"\x89PNG")
    assert not checkpoint.exists()


def test_a_policy_records_its_inputs_and_training(tmp_path):
    options = "--inputs paper --agents 12 --leaders 3 --steps 100 --generations 2 --trials 1"
    run_json("train", *options.split(), "--out", tmp_path / "p.json")
    policy = load_policy(tmp_path / "p.json")
    assert policy.inputs == PAPER_INPUTS
    assert policy.training["scenarios"][0]["leaders"] == 3
    assert policy.trained_for["max_turn"] == 0.165
    refined = train(start_from=policy, **TINY)
    assert refined.training["started_from"]["generations"] == 2
    assert np.shape(refined.hidden) == np.shape(policy.hidden)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--leaders 0", "at least one leader"),
        ("--inputs goal_bering", "goal_bearing"),
        ("--method pso", "cma"),
        ("--plot curve.txt", ".png"),
    ],
)
def test_train_refuses_before_it_starts(options, cause, tmp_path):
    assert cause in refusal("train", *options.split(), cwd=tmp_path)
    assert not list(tmp_path.iterdir())
