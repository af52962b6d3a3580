import csv
import json

import numpy as np
import pytest

from command_line import refusal, run, run_json
from plain_flock import observe, together
from swarmlead.errors import InputError
from swarmlead.flock_study import tune_flock
from swarmlead.observe import scoring
from swarmlead.observe.failures import Failures
from swarmlead.observe.known import read_truth
from swarmlead.observe.search import Search
from swarmlead.observe.tracking import track
from swarmlead.observe.tuning import tune_recordings
from swarmlead.recordings.recording import Recording
from swarmlead.recordings.tidy import write_tidy
from swarmlead.swarm.flock import simulate_flock


def line(*x, frames=3):
    """Agents that stand on the x axis."""
    return np.tile(np.column_stack([x, np.zeros(len(x))]), (frames, 1, 1))


# At eps 1 the largest cluster is 0-2, at 2 it is 3-6, and at 10 everyone.
GROUPS = line(0, 1, 2, 12, 14, 16, 18, 28)


def test_the_sweep_scores_as_a_plain_observer_does():
    run = simulate_flock(seed=6, steps=60, leaders=2)
    tuning = tune_recordings([(run.recording(), run.leaders)], max_eps=80)
    for eps, min_points in [(40, 3), (25, 2), (55, 6), (47, 4), (80, 10)]:
        *_, (labels, probability) = observe(run.poses[..., :2], eps, min_points)
        mates = together(labels)
        named, largest = mates[(mates @ probability).argmax()], mates[mates.sum(axis=1).argmax()]
        outcome, size = tuning.outcomes[0, min_points - 1, eps - 1], named.sum()
        assert (outcome["right"], outcome["size"]) == (named[run.leaders].any(), size)
        assert outcome["largest_right"] == largest[run.leaders].any()
        assert outcome["is_largest"] == (size == largest.sum())
        assert outcome["chance"] == pytest.approx(1 - (100 - size) * (99 - size) / (100 * 99))


def test_the_sweep_agrees_with_track_when_agents_come_and_go(monkeypatch):
    monkeypatch.setattr(scoring, "_SAMPLES_AT_ONCE", 300)
    xy = simulate_flock(seed=2, steps=40, agents=50).poses[..., :2].copy()
    xy[10:30][np.random.default_rng(1).random((20, 50)) < 0.1] = np.nan
    xy[:15, 10:25] = xy[33:, 40:] = xy[7] = np.nan
    tuning = tune_recordings([(xy, ["4"])], max_eps=160, max_min_points=5)
    for eps, min_points, score in list(tuning.settings())[::7]:
        members = track(xy, eps, min_points).members
        assert (score.mean_size, score.accuracy) == (len(members), 100 * ("4" in members))


def test_a_run_is_scored_in_the_last_frame_that_shows_its_leader():
    xy = GROUPS.copy()
    xy[-1, 1] = np.nan
    assert tune_recordings([(xy, "1")], eps=1, min_points=2).searched.accuracy == 100


def test_only_the_compact_objective_gives_up_accuracy_for_a_small_cluster():
    runs = [(GROUPS, ["4"])] * 3 + [(GROUPS, ["7"])]
    paper = tune_recordings(runs, max_eps=80, min_points=2)
    compact = tune_recordings(runs, max_eps=80, min_points=2, objective="compact")
    assert (paper.eps, paper.searched.accuracy, paper.searched.mean_size) == (10, 100, 8)
    assert (compact.eps, compact.searched.accuracy, compact.searched.mean_size) == (2, 75, 4)
    assert (paper.searched.chance, compact.searched.chance) == (100, 50)
    assert paper.fresh.accuracy == 75  # without the fourth run, eps 2 is as right and smaller


def test_the_particle_swarm_finds_a_peak_within_its_hundred_tries():
    rows, columns = np.indices((10, 80))
    surface = -np.hypot(4 * (rows - 2), columns - 39)
    flights = [Search("pso", seed=seed).visit(surface) for seed in range(20)]
    assert all(len(tried) == 100 and best in tried for best, tried in flights)
    assert np.mean([surface[best] for best, _ in flights]) > -1.5
    assert Search("grid").visit(surface) == ((2, 39), [])


def test_the_papers_setting_is_about_as_accurate_as_published():
    tuning = tune_flock(runs=40, eps=40, min_points=3)
    assert (tuning.searched.accuracy + tuning.fresh.accuracy) / 2 == pytest.approx(76, abs=12)
    assert tuning.searched.mean_size == pytest.approx(45, abs=8)
    assert tuning.searched.named_is_largest >= 90
    assert tuning.fresh != tuning.searched


def test_workers_do_not_change_the_result_and_progress_ends_full():
    seen = []
    options = {"runs": 4, "steps": 30, "method": "pso", "seed": 5}
    one = tune_flock(workers=1, **options)
    three = tune_flock(workers=3, progress=lambda *state: seen.append(state), **options)
    assert one.summary() == three.summary() and (one.outcomes == three.outcomes).all()
    assert seen[-1] == (248, 248)


def test_wilsons_interval():
    assert scoring.wilson_interval(81, 263) == pytest.approx((25.53, 36.62), abs=0.01)
    assert scoring.wilson_interval(0, 20) == pytest.approx((0, 16.11), abs=0.01)


def test_the_failure_analysis_counts_noise_and_the_largest_cluster():
    starts = [line(0, 1, 2, 3)[0], line(0, 1, 8, 20)[0], line(0, 1, 2, 20)[0]]
    assert Failures.of(starts, np.array([True, False, False]), 1, 2).summary() == {
        "wrong": {"runs": 2, "noisy_start": 100, "crowded_start": 50},
        "right": {"runs": 1, "noisy_start": 0, "crowded_start": 100},
    }


def test_a_truth_file_may_be_short_or_give_spans(tmp_path):
    truth = tmp_path / "truth.yaml"
    truth.write_text(
        "a.csv: 007\nb.csv: [x, y]\nc.csv: {Leaders: [z]}\n"
        "d.csv: {spans: [{to: 5, leaders: [p]}, {from: 5, to: 9, leaders: q}]}\n"
    )
    assert list(read_truth(truth).values()) == [
        [(None, None, ("007",))],
        [(None, None, ("x", "y"))],
        [(None, None, ("z",))],
        [(None, 5, ("p",)), (5, 9, ("q",))],
    ]
    assert list(read_truth(truth, ["elsewhere/b.csv"]).values()) == [[(None, None, ("x", "y"))]]
    with pytest.raises(InputError, match=r"does not say who leads e\.csv"):
        read_truth(truth, ["e.csv"])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("version: 1", "names no recording"),
        ("a.csv: []", "names no leader"),
        ("a.csv: {leeders: [a]}", "did you mean 'leaders'"),
        ("a.csv: {spans: [{from: soon, leaders: a}]}", "must be a number"),
    ],
)
def test_a_bad_truth_file_is_named(tmp_path, text, cause):
    (tmp_path / "truth.yaml").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_truth(tmp_path / "truth.yaml")


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [
        (lambda: tune_flock(runs=0), "runs is 0"),
        (lambda: tune_flock(leaders=0), "needs a leader"),
        (lambda: tune_flock(agents=6000), "limit of 5,000"),
        (lambda: tune_flock(method="swarm"), "unknown method"),
        (lambda: tune_flock(max_eps=-1), "eps is -1"),
        (lambda: tune_flock(min_points=0), "min_points is 0"),
        (lambda: tune_recordings([]), "no recordings"),
        (lambda: tune_recordings([(GROUPS, ["9"])]), "leader '9'"),
        (
            lambda: tune_recordings(
                [(Recording.from_array(GROUPS, unit=unit), ["0"]) for unit in ("m", "px")]
            ),
            "m and px",
        ),
    ],
)
def test_what_cannot_be_tuned_is_named(attempt, cause):
    with pytest.raises(InputError, match=cause):
        attempt()


def test_tune_on_flocks_from_the_command_line(tmp_path):
    out, pictures = tmp_path / "grid.csv", [tmp_path / "surface.png", tmp_path / "failures.png"]
    drawing = "--plot", pictures[0], "--failures", pictures[1]
    found = run_json("tune", "--runs", 5, "--steps", 40, "--out", out, *drawing)
    rows = list(csv.DictReader(out.read_text().splitlines()))
    accuracy = {(float(r["eps"]), int(r["min_points"])): float(r["accuracy"]) for r in rows}
    assert set(accuracy) == {(eps, count) for eps in range(1, 81) for count in range(1, 11)}
    assert found["accuracy"] == accuracy[found["eps"], found["min_points"]]
    assert found["accuracy"] == max(accuracy.values())
    assert found["fresh"]["runs"] == 5
    assert all(picture.read_bytes().startswith(b"\x89PNG") for picture in pictures)


def test_tune_on_recordings_from_the_command_line(tmp_path):
    for name in "ab":
        write_tidy(tmp_path / f"{name}.csv", Recording.from_array(GROUPS))
    spans = [{"from": 0, "to": 2, "leaders": ["3"]}, {"from": 2, "to": 3, "leaders": [5]}]
    truth = tmp_path / "truth.json"
    truth.write_text(json.dumps({"a.csv": {"leaders": ["4"]}, "b.csv": {"spans": spans}}))
    found = run_json("tune", "--truth", truth)
    assert 2 <= found["eps"] < 10
    assert (found["runs"], found["mean_size"], found["fresh"]["accuracy"]) == (3, 4, 100)
    assert "none can be held out" in run("tune", tmp_path / "a.csv", "--leader", 4).stdout
    assert "say who leads" in refusal("tune", tmp_path / "a.csv")
    assert "--runs is for simulated flocks" in refusal("tune", "--truth", truth, "--runs", 3)
