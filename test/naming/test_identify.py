"""`identify` on swarms whose answers are known."""

import json
import os
from pathlib import Path

import numpy as np
import pytest

from known_swarms import file_of, pairs, relay, strangers, timed
from swarmlead import (
    Hint,
    InputError,
    Recording,
    identify,
    load_recording,
    simulate,
    simulate_flock,
)
from swarmlead.observe.naming import words
from swarmlead.observe.naming.trials import sum_up
from swarmlead.observe.naming.verdict import Verdict

RECORDINGS = Path(os.environ.get("SWARMLEAD_RECORDINGS", "recordings"))


@pytest.fixture(scope="module")
def rally():
    return simulate(agents=40, steps=500, seed=3)


def test_it_names_the_flocks_leader_and_nobody_without_one():
    run = simulate_flock(seed=0)
    assert list(identify(run.recording()).leaders) == run.leader_ids
    assert identify(simulate_flock(seed=0, leaders=0, steps=400).recording()).leaders == ()


def test_it_names_the_rallys_leaders_but_no_stalled_robot_or_stray(rally):
    xy = rally.poses[..., :2]
    stalled = np.broadcast_to(xy[250].mean(axis=0), (len(xy), 1, 2))
    stray = xy[0].mean(axis=0) + 2 * strangers(1, len(xy))
    for positions in (xy, np.concatenate([xy, stalled, stray], axis=1)):
        assert set(identify(positions).leaders) == set(map(str, rally.leaders))


def test_strangers_have_no_leader():
    namings = [identify(strangers(seed=seed)) for seed in range(10)]
    assert sum(bool(naming.leaders) for naming in namings) <= 1


@pytest.mark.parametrize(
    "change",
    [
        lambda z: z * np.exp(1j),
        np.conj,
        lambda z: z + 5e6 - 3e6j,
        lambda z: z * 1e-6,
        lambda z: z * 1e6,
    ],
    ids=["rotated", "mirrored", "moved", "shrunk", "grown"],
)
def test_the_axes_and_the_unit_do_not_matter(change):
    xy = simulate_flock(seed=1, agents=40, steps=150).poses[..., :2].astype(float)
    changed = identify(pairs(change(xy @ [1, 1j]))).probability
    assert changed == pytest.approx(identify(xy).probability, rel=1e-3)


def test_ids_order_and_the_clock_do_not_matter(rally):
    xy, order = rally.poses[:200, :, :2], np.random.default_rng(0).permutation(40)
    times, ids = 1.7e9 + np.arange(200) / 29.97, [f"bot {k}" for k in order]
    shuffled = identify(Recording.from_array(xy[:, order], times, ids))
    assert shuffled.probability == pytest.approx(identify(xy).probability[order], rel=1e-3)


def test_gaps_outliers_and_a_pause_do_not_hide_the_leader():
    xy, random = file_of(frames=800), np.random.default_rng(1)
    xy[random.random(xy.shape[:2]) < 0.02] += 500
    xy[random.random(xy.shape[:2]) < 0.15] = np.nan
    xy[100:220, 0] = np.nan
    times = np.arange(800) + 1e6 * (np.arange(800) > 500)
    assert identify(Recording.from_array(xy, times)).leaders == ("0",)


def test_it_finds_who_follows_whom_and_after_what_delay():
    naming = identify(timed(file_of(delay=4)))
    assert naming.leaders == ("0",)
    assert {edge.follower for edge in naming.influence} == set("1234")
    for source, follower, delay, correlation in naming.influence:
        assert delay == pytest.approx(0.4 * (int(follower) - int(source)), rel=0.15)
        assert correlation > 0.8
    (explanation,) = naming.explanations
    assert sum(explanation.cues.values()) > 0
    assert "Followed by" in words.why(naming, explanation)


def test_the_timeline_follows_a_handover_and_a_period_picks_one_term():
    recording = timed(relay(terms=(2, 4)))
    naming = identify(recording)
    assert set(naming.leaders) == {"2", "4"}
    assert all(sum(explanation.cues.values()) > 4 for explanation in naming.explanations)
    first, *_, last = naming.timeline.spells
    assert (first.start, first.leaders, last.leaders) == (0, ("2",), ("4",))
    assert (first.end, last.start) == pytest.approx((60, 60), abs=6)
    assert identify(recording, end=60).leaders == ("2",)
    assert identify(recording, start=60).leaders == ("4",)
    with pytest.raises(InputError, match="must end after"):
        identify(recording, start=5, end=1)


def test_group_measures_of_a_mill_and_a_march():
    ring, clock = 5 * np.exp(2j * np.pi * np.arange(8) / 8), np.arange(200)[:, None]
    for places, expected in (
        (ring * np.exp(0.01j * clock), (0, 1, 5, 0.5)),
        (ring + 0.2 * clock, (1, 0, 5, 2)),
    ):
        measures = identify(timed(pairs(places))).measures
        assert np.nanmean(measures[1:], axis=1) == pytest.approx(expected, abs=0.02)


def _in_turns():
    xy = file_of(2)
    xy[:200, 0] = xy[200:, 1] = np.nan
    return xy


@pytest.mark.parametrize(
    ("positions", "reason"),
    [
        (file_of(frames=24), "too short"),
        (np.empty((0, 0, 2)), "too short"),
        (file_of(agents=1), "at least 2"),
        (np.full((50, 3, 2), np.nan), "too sparse"),
        (_in_turns(), "tracked together"),
        (np.ones((50, 3, 2)), "nobody moves"),
        (np.random.default_rng(0).normal(size=(200, 5, 2)), "like noise"),
    ],
)
def test_too_little_gets_a_reason_and_no_ranking(positions, reason):
    naming = identify(positions)
    assert reason in naming.reason
    assert (naming.ranking, naming.leaders, naming.influence) == ([], (), [])


def test_hints_are_evidence_that_motion_can_outweigh():
    unsure, plain = strangers(frames=60), file_of()
    before, after = (identify(unsure, hints=h).of("3")[0] for h in ([], [Hint("3", False, 0.9)]))
    assert after / (1 - after) == pytest.approx(before / (1 - before) / 9)
    assert identify(unsure, hints=[Hint("3")]).ranking[0][0] == "3"
    assert identify(plain, hints=[Hint("3"), Hint("0", False)]).leaders == ("0",)
    with pytest.raises(InputError, match="nobody"):
        identify(plain, hints=[Hint("nobody")])


def test_trials_sum_up_by_individual():
    verdicts = [
        Verdict(("a", "b"), np.array([0.9, 0.1])),
        Verdict(("c", "a"), np.array([0.4, 0.3])),
    ]
    assert sum_up(verdicts) == [("a", 0.6, 2, 1, 1), ("c", 0.4, 1, 0, 1), ("b", 0.1, 1, 0, 0)]


@pytest.mark.skipif(not RECORDINGS.is_dir(), reason="SWARMLEAD_RECORDINGS names no folder")
def test_first_place_in_public_recordings():
    shares = []
    for truth in RECORDINGS.glob("*/truth.json"):
        right = []
        for name, known in json.loads(truth.read_text()).items():
            recording = load_recording(truth.with_name(name))
            for span in known.get("spans", [known]):
                naming = identify(recording, start=span.get("from"), end=span.get("to"))
                right.append(naming.ranking[0][0] in span["leaders"])
        shares.append(np.mean(right))
    assert np.mean(shares) >= 0.85 and min(shares) >= 0.6
