"""The replay and recorder nodes, over real DDS."""

import signal

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from rosbags.highlevel import AnyReader

from command_line import refusal, run_json
from ros_graph import running
from swarmlead import InputError, Recording, load_recording, write_tidy
from swarmlead_ros import wire
from swarmlead_ros.graph import NodeSpec
from swarmlead_ros.recorder import bag_folder

NAMES = ("021", "a", "b", "c", "d", "e")


@pytest.fixture
def walk(tmp_path):
    xy = np.random.default_rng(0).normal(size=(150, 6, 2)).cumsum(axis=0)
    xy[20:30, 1] = np.nan
    write_tidy(tmp_path / "walk.csv", Recording.from_array(xy, np.arange(150) / 10, NAMES))
    return tmp_path / "walk.csv", xy


def test_a_replay_is_observed_and_recorded_in_full(walk, tmp_path):
    path, xy = walk
    result = run_json("replay", path, "--speed", 0, "--record", tmp_path / "bag")
    assert result["played"] == 150
    assert {rank["id"] for rank in result["ranking"]} == set(NAMES)
    back = load_recording(tmp_path / "bag")
    assert (back.ids, back.unit) == (NAMES, "m")
    assert_allclose(back.times, np.arange(150) / 10)
    assert_array_equal(back.dense(), xy)
    with AnyReader([tmp_path / "bag"]) as bag:
        messages = [(c.topic, bag.deserialize(data, c.msgtype)) for c, _, data in bag.messages()]
    assert [message.width for topic, message in messages if topic == "/swarm/state"][19:21] == [
        6,
        5,
    ]
    assert "/observer/leaders" in dict(messages)
    assert "holds a bag already" in refusal(
        "replay", path, "--no-observer", "--record", tmp_path / "bag"
    )


def test_the_node_loops_pauses_and_speaks_si(tmp_path):
    (path := tmp_path / "video.csv").write_text(
        "frame,id,x (px),y (px)\n7,a,0,0\n8,a,0,100\n9,a,0,100\n"
    )
    options = {"files": [str(path)], "fps": 20, "loop": True, "listeners": ["probe"]}
    with running([NodeSpec("replay", options)]) as probe:
        frames, names = probe.frames(), probe.collect(wire.NAMES)
        probe.wait(lambda: len(frames) >= 6 and names)
        assert names[0] == {0: "a"}
        assert [frame.stamp for frame in frames[:6]] == [0, 50_000_000, 100_000_000] * 2
        down = [0, -1, -np.pi / 2]
        assert_allclose([frame.poses[0] for frame in frames[:6]], [[0, 0, 0], down, down] * 2)
        assert probe.set("replay", paused=True).successful
        repeats = probe.collect(wire.STATE)
        probe.wait(lambda: len(repeats) > 4)
        assert repeats[-1].stamp == repeats[-2].stamp == repeats[-3].stamp


def test_a_replay_keeps_out_of_a_running_swarm(walk):
    with running() as probe:
        probe.publisher(wire.STATE)
        probe.processes.start(NodeSpec("replay", {"files": [str(walk[0])], "loop": True}))
        with pytest.raises(InputError, match="a swarm is running in the namespace"):
            probe.wait(lambda: False)


def test_a_killed_recorder_keeps_its_bag_and_a_restart_gets_its_own(tmp_path):
    def send(seconds):
        poses = np.array([[seconds, 1, 0], [5, 5, 0]], float)
        publish(
            wire.State(
                seconds * wire.SECOND, np.array([3, 9], np.uint32), poses, np.array([True, False])
            )
        )

    def frames_in(name):
        try:
            return load_recording(tmp_path / name).times.tolist()
        except InputError:
            return []

    with running([NodeSpec("recorder", {"folder": str(tmp_path / "bag")})]) as probe:
        publish = probe.publisher(wire.STATE)
        probe.wait(lambda: frames_in("bag"), repeat=lambda: send(10))
        for seconds in (11, 12, 0, 1, 2):
            send(seconds)
        probe.wait(
            lambda: len(frames_in("bag_2")) == 3 and (tmp_path / "bag_2/metadata.yaml").exists()
        )
        probe.end("recorder", signal.SIGKILL)
    assert (frames_in("bag"), frames_in("bag_2")) == ([10, 11, 12], [0, 1, 2])
    recording = load_recording(tmp_path / "bag_2")
    assert (recording.ids, recording.missing) == (("3", "9"), 3)
    with AnyReader([tmp_path / "bag_2"]) as bag:
        assert len(list(bag.messages())) == 3


def test_a_folder_with_other_things_gets_a_bag_inside(tmp_path):
    assert bag_folder(str(tmp_path)) == tmp_path
    (tmp_path / "notes.txt").touch()
    assert bag_folder(str(tmp_path)).parent == tmp_path
    with pytest.raises(InputError, match="it is a file"):
        bag_folder(str(tmp_path / "notes.txt"))
