"""The steps before the model, against plain versions and answers known on paper."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from known_swarms import file_of, pairs, strangers
from swarmlead import Recording, identify
from swarmlead.observe.naming import rule, tables
from swarmlead.observe.naming.cues import CUES
from swarmlead.observe.naming.explain import cue_weights
from swarmlead.observe.naming.model import shipped_model
from swarmlead.observe.naming.scenes import NEIGHBOURS, scenes_at
from swarmlead.observe.naming.tracks import choose_spans, clean_tracks, smoothed
from swarmlead.observe.naming.verdict import study


def tracks_of(positions):
    return clean_tracks(Recording.from_array(positions))


def test_short_gaps_are_bridged_outliers_dropped_and_long_gaps_kept():
    xy = pairs(np.arange(60)[:, None] * 2.0 + [0, 5j])
    xy[10:13, 0], xy[20, 0], xy[30:45, 0] = np.nan, (900, 900), np.nan
    tracks = tracks_of(xy)
    x = smoothed(tracks, np.zeros(60, int), np.arange(60), 1)[:, 0]
    assert tracks.step == 2
    assert np.flatnonzero(np.isnan(x)).tolist() == list(range(30, 45))
    assert x[:30] - x[0] == pytest.approx(np.arange(30))


def test_noise_lengthens_the_smoothing():
    xy = file_of(frames=2000)
    noisy = xy + np.random.default_rng(0).normal(0, 3, xy.shape)
    assert choose_spans(tracks_of(xy))[0] == 1
    assert choose_spans(tracks_of(noisy))[0] >= 4


@pytest.mark.parametrize("agents", [2, 33, 150])
def test_neighbours_are_the_nearest(agents):
    tracks = tracks_of(strangers(agents, 30))
    scenes = scenes_at(tracks, np.array([5, 29]))
    places = smoothed(tracks, scenes.who, scenes.ticks, 1) @ [1, 1j]
    distances = np.abs(places - places[:, None]) + 1e9 * (scenes.instant != scenes.instant[:, None])
    count = min(NEIGHBOURS, agents - 1)
    assert (scenes.neighbours[:, :count] == np.argsort(distances)[:, 1 : count + 1]).all()
    assert (scenes.neighbours[:, count:] == -1).all()


def test_the_neighbours_pulls_add_up_to_what_the_rule_asks():
    tracks = tracks_of(strangers(40, 60))
    moving = rule.moving_at(tracks, scenes_at(tracks, np.arange(60)), 2)
    fitted, _ = rule.responses_to(moving, None, 1)
    weights = np.random.default_rng(0).normal(size=fitted.shared.shape)
    weights[:, :3] = weights[:, -4:] = 0  # an agent's own past, and the group as a whole
    _, responses = rule.responses_to(moving, fitted._replace(shared=weights), 1)
    assert responses.pulls.sum(axis=1) == pytest.approx(moving.next_change - responses.residual)


def test_the_rule_explains_followers_and_not_the_leader():
    tracks = tracks_of(file_of(2, delay=1))
    moving = rule.moving_at(tracks, scenes_at(tracks, np.arange(400)), 1)
    residual = np.abs(rule.responses_to(moving, None, 1)[1].residual)
    assert residual[moving.who == 1].mean() < 0.7 * residual[moving.who == 0].mean()


@pytest.mark.parametrize("cue", ["front of group", "near take course", "residual"])
def test_cues_measure_what_they_are_named_for(cue):
    inputs = study(Recording.from_array(file_of())).whole.inputs
    assert inputs[:, len(CUES) + list(CUES).index(cue)].argmax() == 0  # at the middle scale


def test_the_cues_weights_add_up_to_the_lead_over_a_usual_agent():
    measured, model = study(Recording.from_array(file_of())), shipped_model()
    inputs = measured.whole.inputs
    own, usual = model.score(np.array([inputs[0], np.median(inputs[1:], axis=0)]))
    assert sum(cue_weights(measured.whole, model, 0).values()) == pytest.approx(
        own - usual, abs=1e-3
    )


@settings(max_examples=25)
@given(
    st.integers(2, 40),
    st.integers(25, 90),
    st.floats(0, 0.9),
    st.sampled_from([1e-9, 2, 50]),
    st.booleans(),
)
def test_any_recording_gets_probabilities_or_a_reason(agents, frames, missing, pixel, uneven):
    random = np.random.default_rng([agents, frames])
    xy = np.round(strangers(agents, frames) / pixel)
    xy[random.random((frames, agents)) < missing] = np.nan
    times = np.cumsum(random.exponential(size=frames) if uneven else np.ones(frames))
    naming = identify(Recording.from_array(xy, times))
    assert len(tables.summary(naming)["ranking"]) == (0 if naming.reason else agents)
    assert ((naming.probability > 0) & (naming.probability < 1)).all()
