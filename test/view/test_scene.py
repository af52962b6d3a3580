"""The scene, the observers that fill it, and the markers and layers drawn from it."""

import numpy as np
import pytest
import yaml
from std_msgs.msg import String
from visualization_msgs.msg import Marker

from swarmlead.errors import InputError
from swarmlead.files import CONFIG
from swarmlead_ros import observer_wire, wire
from swarmlead_ros.browser.picture import Camera, Painter
from swarmlead_ros.markers import MarkerPainter
from swarmlead_ros.observer_wire import Fleet, Leaders, Mark, Rank
from swarmlead_ros.observers import Observers
from swarmlead_ros.scene import RAMP, Scene, shades

TRIO = np.array([(0, 0), (0.5, 0), (0, 0.5)])
FOUR = np.array([(0, 0), (0.5, 0), (0, 0.5), (0.5, 0.5)])
APART = np.vstack([FOUR, TRIO + 10])


class Watched:
    def __init__(self, eps=1.0):
        self.scene = Scene()
        self.observers = Observers(self.scene, eps, 3, naming=False)

    def see(self, step, xy, ids=None, valid=None):
        ids = np.arange(len(xy)) if ids is None else ids
        poses = np.column_stack([xy, np.zeros(len(xy))])
        valid = np.ones(len(xy), bool) if valid is None else np.array(valid)
        taken = self.scene.advance(wire.State(step * 10**8, np.array(ids, np.uint32), poses, valid))
        if taken:
            self.observers.observe()
        return taken


def by_key(array, action=Marker.ADD):
    return {(m.ns, m.id): m for m in array.markers if m.action == action}


def test_the_first_frame_gives_probabilities_by_cluster_size():
    watched = Watched()
    watched.observers.rename({0: "ann"})
    watched.see(1, APART)
    assert watched.scene.cluster_probabilities() == pytest.approx([4 / 25] * 4 + [3 / 25] * 3)
    likeliest = watched.observers.likeliest()
    assert likeliest["members"] == ["ann", "1", "2", "3"]
    assert likeliest["probability"] == pytest.approx(16 / 25)


def test_a_hint_counts_at_once_and_leaves_no_trace_when_taken_back():
    watched = Watched()
    watched.observers.rename({5: " five "})
    watched.see(1, APART)
    before = watched.scene.cluster_probabilities()
    watched.observers.mark(
        observer_wire.HINT.decode(observer_wire.HINT.encode(Mark(" five ", True)))
    )
    assert " five " in watched.observers.likeliest()["members"]
    watched.observers.mark(Mark(" five ", None))
    assert watched.scene.cluster_probabilities() == pytest.approx(before)
    assert watched.scene.hints == ()


@pytest.mark.parametrize(
    ("mark", "cause"), [(Mark("nobody", True), "no robot"), (Mark("1", True, 1.5), "reliability")]
)
def test_a_bad_hint_is_refused_and_not_kept(mark, cause):
    watched = Watched()
    watched.see(1, APART)
    with pytest.raises(InputError, match=cause):
        watched.observers.mark(mark)
    assert watched.scene.hints == ()


def test_one_late_frame_is_dropped_but_a_clock_that_went_back_starts_afresh():
    watched = Watched()
    watched.see(100, np.vstack([FOUR, TRIO + 0.7]))
    assert not watched.see(50, APART)
    assert watched.see(101, APART)
    assert watched.scene.cluster_probabilities() == pytest.approx([1 / 7] * 7)
    assert [watched.see(step, APART) for step in range(4)] == [False, False, True, True]
    assert watched.scene.cluster_probabilities()[0] == pytest.approx(4 / 25)


def test_eps_comes_from_the_first_frame_that_shows_a_spacing():
    watched = Watched(eps=None)
    watched.see(1, np.zeros((1, 2)))
    assert watched.observers.likeliest()["members"] == []
    watched.see(2, FOUR)
    assert watched.observers.eps == pytest.approx(1.2 * 0.5)


def test_markers_of_a_vanished_cluster_are_deleted():
    watched, painter = Watched(), MarkerPainter()
    watched.see(1, APART)
    first = by_key(painter.draw(watched.scene, 0.1))
    assert (first["likeliest", 1].text, first["hulls", 2].text) == ("likeliest cluster 64%", "36%")
    watched.see(2, FOUR)
    second = painter.draw(watched.scene, 0.1)
    assert set(by_key(second, Marker.DELETE)) == {("hulls", 0), ("hulls", 2)}
    watched.see(3, np.empty((0, 2)))
    third = painter.draw(watched.scene, 0.1)
    assert set(by_key(third, Marker.DELETE)) == set(by_key(second))
    assert not by_key(third)


def test_markers_show_leaders_hints_health_and_goal_as_rviz_wants_them():
    watched = Watched()
    scene = watched.scene
    scene.take_goal(np.array([3.0, 4.0]))
    scene.fleet = Fleet(False, "stopped", 40.0, None, 1.5, (30, 30), {"2": "silent"})
    for step in (1, 2, 3):
        watched.see(step, APART + step / 10)
        scene.take_verdict(Leaders(step, (Rank("5", 1.0), Rank("0", 0.0)), ("5",)))
    watched.observers.mark(Mark("1", False))
    array = MarkerPainter().draw(scene, 0.1)
    markers = by_key(array)
    assert len(markers) == len(array.markers)  # rviz refuses a repeated namespace and id
    assert markers["leaders", 1].text == "5 100%"
    assert markers["hints", 1].text == "1 hint: does not lead"
    assert markers["health", 1].text == "2 silent"
    assert markers["goal", 1].text == "goal: 40% reached"
    assert markers["ranking", 0].text.startswith("FLEET STOPPED\nWho leads?\n5 100%")
    colours = [(c.r, c.g, c.b) for c in markers["robots", 0].colors]
    assert np.round(np.array(colours)[[0, 5]] * 255).tolist() == [[71, 121, 214], [255, 225, 77]]
    for marker in array.markers:
        assert marker.header.frame_id == wire.FRAME
        assert min(marker.scale.x, marker.scale.y, marker.scale.z, marker.color.a) > 0
        assert len(marker.points) % (3 if marker.type == Marker.TRIANGLE_LIST else 2) == 0


@pytest.mark.parametrize(
    ("xy", "ids", "valid"),
    [
        (np.empty((0, 2)), None, None),
        (np.zeros((1, 2)), None, None),
        (np.zeros((5, 2)), None, None),
        (FOUR, None, [False] * 4),
        (FOUR, [7, 7, 3, 7], None),
        (np.array([(0, 0), (np.nan, 1), (np.inf, 0), (1e300, 1)]), None, None),
    ],
)
def test_odd_frames_are_drawn_with_finite_numbers(xy, ids, valid):
    watched = Watched()
    watched.see(1, APART)
    watched.see(2, xy, ids, valid)
    watched.scene.take_verdict(watched.observers.judge())
    watched.scene.take_goal(np.array([1e308, -1e308]))
    for marker in MarkerPainter().draw(watched.scene, 0.1).markers:
        assert np.isfinite([(p.x, p.y) for p in (*marker.points, marker.pose.position)]).all()
    layers = Painter().draw(watched.scene)
    assert all(len({len(column) for column in layer.values()}) == 1 for layer in layers.values())
    assert np.isfinite(layers["close_up_box"]["x"]).all()


def test_the_camera_holds_still_until_something_leaves_its_view():
    camera = Camera()
    box = camera.follow(APART)
    assert (camera.follow(APART + 0.3) == box).all()
    for _ in range(40):
        box = camera.follow(APART + 4)
    assert (box[0] < 4).all() and (box[1] > 14.5).all()


def test_the_colours_rise_in_lightness():
    lightness = shades(np.linspace(0, 1, 3 * len(RAMP)), 1) ** 2.2 @ (0.2126, 0.7152, 0.0722)
    assert (np.diff(lightness) > 0).all()


@pytest.mark.parametrize("name", ["LEADERS", "HINT", "HINTS", "FLEET"])
@pytest.mark.parametrize("text", ["", "{}", '{"ranking": 3, "hints": [1], "name": 1, "armed": []}'])
def test_a_broken_message_is_an_input_error(name, text):
    with pytest.raises(InputError):
        getattr(observer_wire, name).decode(String(data=text))


def test_rviz_uses_the_graphs_topics_and_frame():
    config = yaml.safe_load((CONFIG / "rviz" / "swarm.rviz").read_text())["Visualization Manager"]
    parts = [part for part in config["Displays"] + config["Tools"] if "Topic" in part]
    assert config["Global Options"]["Fixed Frame"] == wire.FRAME
    assert [(part["Class"].split("/")[1], part["Topic"]["Value"]) for part in parts] == [
        ("MarkerArray", observer_wire.MARKERS),
        ("PointCloud2", observer_wire.CLUSTERS.name),
        ("PointCloud2", wire.SIM_LEADERS.name),
        ("SetGoal", wire.GOAL_POSE.name),
        ("PublishPoint", observer_wire.CLICKED_POINT.name),
    ]
