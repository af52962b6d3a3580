import csv

import numpy as np
import pytest
from PIL import Image

from command_line import refusal, run, run_json
from plain_flock import observe, together
from swarmlead.errors import InputError
from swarmlead.observe.hints import Hint
from swarmlead.observe.lineage import LONE
from swarmlead.observe.tracking import track
from swarmlead.plots.tracking import plot_probabilities, plot_snapshots
from swarmlead.swarm.flock import simulate_flock


@pytest.fixture(scope="module")
def flock():
    return simulate_flock(seed=3, steps=300).poses[..., :2]


def apart_together_apart():
    """Agents 0 to 3 and 4 to 6 meet in the middle frame."""
    positions = np.zeros((3, 7, 2))
    positions[[0, 2], 4:] = 50
    return positions


@pytest.mark.parametrize("scale", [0.01, 3.7, 1000])
def test_the_picked_radius_follows_the_unit(flock, scale):
    plain, scaled = track(flock), track(flock * scale + 500)
    assert 25 < plain.eps < 55
    assert scaled.eps == pytest.approx(plain.eps * scale)
    assert scaled.members == plain.members


def test_histories_sum_to_one_despite_gaps(flock):
    gappy = flock.copy()
    gappy[np.random.default_rng(0).random(flock.shape[:2]) < 0.2] = np.nan
    gappy[:100, :20] = gappy[200:, 90:] = gappy[[50, -1]] = np.nan
    found = track(gappy, 40)
    total = sum(found.history(number) for number in np.unique(found.cluster))
    assert np.flatnonzero(np.isnan(total)).tolist() == [50, 300]
    assert total[found.frames] == pytest.approx(1)
    assert found.history(found.last.likeliest_cluster)[299] == pytest.approx(found.probability)
    assert all(int(name) < 90 for name in found.members)


def test_a_hint_counts_from_its_time():
    positions = apart_together_apart()
    early, late = (track(positions, 1, hints=[Hint("5", time=time)]) for time in (0, 1.5))
    assert early.history(2)[0] > 0.7 and late.history(2)[0] == pytest.approx(9 / 25)
    assert late.probability == pytest.approx(26 / 30) and early.probability < late.probability
    untimed = track(positions, 1, hints=[Hint("5")])
    assert untimed.members == list("456")
    assert track(positions, 1, hints=[Hint("5")] * 2).probability == untimed.probability
    assert untimed.history(2)[0] == pytest.approx(9 / 25)


def test_a_tie_is_reported():
    assert track(apart_together_apart()[:, 1:], 1).summary()["tied"] == 1
    assert track(apart_together_apart(), 1).summary()["tied"] == 0


def test_a_recording_without_clusters_is_answered_and_drawn(tmp_path):
    found = track(np.array([[[0.0, 0], [9, 9]]]), 1)
    assert (found.cluster == LONE).all() and found.probability == 0.5
    for draw in (plot_probabilities, plot_snapshots):
        draw(found, tmp_path / "lone.svg", ["1"])
        assert "<svg" in (tmp_path / "lone.svg").read_text()


@pytest.mark.parametrize(
    ("positions", "options", "cause"),
    [
        (np.zeros((3, 1, 2)), {}, "cannot pick eps"),
        (np.full((3, 2, 2), np.nan), {"eps": 1}, "no position"),
        (np.ones((3, 2, 2)), {"eps": 1e-30}, "too small"),
        (np.ones((3, 2, 2)), {"eps": 1, "hints": [Hint("0", time=9)]}, "runs from 0 to 2"),
    ],
)
def test_what_cannot_be_tracked_is_named(positions, options, cause):
    with pytest.raises(InputError, match=cause):
        track(positions, **options)


def test_simulate_then_track_from_the_command_line(tmp_path):
    file, out = tmp_path / "run.csv", tmp_path / "clusters.csv"
    options = "--agents", 60, "--leaders", 2, "--steps", 20, "--path", "random", "--seed", 8
    made = run_json("simulate", "flock", *options, "--out", file, "--animation", tmp_path / "f.gif")
    expected = simulate_flock(agents=60, leaders=2, steps=20, path="random", seed=8)
    assert made["leaders"] == expected.leader_ids
    assert file.read_text().startswith("t,id,x,y,heading\n0,0,")
    assert np.loadtxt(file, delimiter=",", skiprows=1)[:, 2:] == pytest.approx(
        expected.poses.reshape(-1, 3)
    )

    pictures = {"--plot": "p.png", "--snapshots": "s.png", "--animation": "a.gif"}
    drawing = [f"{option}={tmp_path / name}" for option, name in pictures.items()]
    found = run_json("track", file, "--eps", 55, "--out", out, "--reveal", "3", *drawing)
    *_, (labels, probability) = observe(expected.poses[..., :2], 55, 3)
    best = (together(labels) @ probability).argmax()
    assert found["members"] == [str(row) for row in np.flatnonzero(labels == labels[best])]
    assert found["probability"] == pytest.approx(probability[labels == labels[best]].sum())
    last = list(csv.DictReader(out.read_text().splitlines()))[-60:]
    assert [row["id"] for row in last if row["likeliest"] == "1"] == found["members"]
    assert [float(row["probability"]) for row in last] == pytest.approx(probability)
    for name in [*pictures.values(), "f.gif"]:
        with Image.open(tmp_path / name) as picture:
            assert getattr(picture, "n_frames", 1) == (21 if name.endswith("gif") else 1)
            assert picture.convert("L").getextrema()[0] < 50

    outsider = str(np.flatnonzero(labels != labels[best])[0])
    text = run("track", file, "--leads", outsider, "--reliability", 0.99).stdout
    assert "picked from the data's spacing" in text
    assert outsider in text.split("Members: ")[1].strip(".\n").split(", ")


def test_the_command_never_overwrites_its_input(tmp_path):
    file = tmp_path / "run.csv"
    file.write_text("t,id,x,y\n0,a,0,0\n")
    assert "overwrite" in refusal("track", file, "--out", file)
    assert "overwrite" in refusal("track", tmp_path, "--out", file)
    assert file.read_text() == "t,id,x,y\n0,a,0,0\n"
