"""Files as a release wrote them. They must open in every later one, so never rewrite them."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import swarmlead
from swarmlead_ros.fleet.roster import load_roster

FIRST = Path(__file__).parent / "1"


def test_a_scenario_opens_with_its_policy():
    scenario = swarmlead.load_scenario(FIRST / "scenario.yaml")
    assert (scenario.agents, scenario.arena.width, scenario.sensing.delay) == (6, 700, 1)
    policy = swarmlead.load_policy(None, scenario)
    assert policy.inputs == ("goal_distance", "goal_bearing")
    assert policy.weights()[[0, -1]] == pytest.approx([1.12039415, -1.59733321])


def test_a_checkpoint_resumes(tmp_path):
    stored = swarmlead.load_policy(FIRST / "policy.json")
    plan = {"hidden_units": 1, "population": 4, "generations": 2, "trials": 2}
    checkpoint = shutil.copy(FIRST / "checkpoint.json", tmp_path)
    resumed = swarmlead.train(
        agents=6, leaders=1, steps=50, inputs=stored.inputs, checkpoint=checkpoint, **plan
    )
    assert resumed.weights() == pytest.approx(stored.weights())


def test_a_study_keeps_its_results(tmp_path):
    folder = shutil.copytree(FIRST / "study", tmp_path / "study")
    study = swarmlead.run_study(folder, sizes=[10], shares=[20], methods=[], trials=2, steps=50)
    (stored,) = json.loads((FIRST / "study" / "study.json").read_text())["results"]
    assert list(study.results[0].errors) == stored["errors"]


def test_a_roster_opens():
    roster = load_roster(FIRST / "roster.yaml")
    assert list(roster.names) == ["tb1", "tb2"]
    assert list(roster.leaders) == [0]
    assert roster.start_poses.tolist() == [[-2, -1, 0.5], [-2.8, -0.5, 0]]


def test_a_bag_opens():
    recording = swarmlead.load_recording(FIRST / "bag")
    assert recording.ids == ("021", "a")
    assert recording.times.tolist() == [0, 0.5, 1]
    expected = [[[2, 3], [0, 1]], [[2, 3.5], [0.25, 1]], [[np.nan, np.nan], [0.5, 1]]]
    np.testing.assert_array_equal(recording.dense(), expected)
