"""The observer as a process, over real DDS."""

import signal

import numpy as np
import pytest
from visualization_msgs.msg import MarkerArray

from ros_graph import running
from swarmlead_ros import observer_wire, wire
from swarmlead_ros.graph import NodeSpec, SimOptions, sim_graph
from swarmlead_ros.observer_wire import Mark

XY = np.array([(0, 0), (0.5, 0), (0, 0.5), (0.5, 0.5), (9, 9), (9.5, 9), (9, 9.5)])


def frame(step, xy=XY):
    poses = np.column_stack([xy, np.zeros(len(xy))])
    return wire.State(step * 10**8, np.arange(len(xy), dtype=np.uint32), poses, np.ones(len(xy)))


def test_it_publishes_clusters_takes_hints_and_skips_to_the_newest_frame():
    with running([NodeSpec("observer", {"eps": 1.0})]) as probe:
        send, click = probe.publisher(wire.STATE), probe.publisher(observer_wire.CLICKED_POINT)
        hint = probe.publisher(observer_wire.HINT)
        probe.publisher(wire.NAMES)(dict(enumerate("abcdefg")))
        clouds, hints = (
            probe.collect(observer_wire.CLUSTERS, wire.QUEUED),
            probe.collect(observer_wire.HINTS),
        )
        likeliest, leaders = (
            probe.collect(observer_wire.LIKELIEST),
            probe.collect(observer_wire.LEADERS),
        )
        drawn = []
        probe.create_subscription(MarkerArray, observer_wire.MARKERS, drawn.append, 1)
        probe.wait(lambda: likeliest and leaders and drawn and hints, lambda: send(frame(1)))
        probe.wait(lambda: probe.count_subscribers("clicked_point"))

        # A hint is repeated until it is heard; after that, all topics are connected.
        probe.wait(lambda: hints[-1] and clouds, lambda: hint(Mark("a", False, 0.5)))
        probe.wait(lambda: not hints[-1], lambda: hint(Mark("a", None)))
        probe.wait(lambda: likeliest[-1]["members"] == list("abcd"))
        assert clouds[-1].rows["cluster"].tolist() == [1, 1, 1, 1, 2, 2, 2]
        assert clouds[-1].rows["probability"] == pytest.approx([4 / 25] * 4 + [3 / 25] * 3)
        assert not leaders[-1].ranking and "short" in leaders[-1].reason

        click(np.array([50.0, 50.0]))
        probe.wait(lambda: "no robot is near it" in probe.logs())
        for marks, members in (([True], "efg"), ([False], "abcd"), ([], "abcd")):
            click(np.array([9.45, 9.1]))
            probe.wait(lambda marks=marks: hints[-1] == tuple(Mark("f", leads) for leads in marks))
            probe.wait(lambda members=members: likeliest[-1]["members"] == list(members))

        observer = probe.processes.children["observer"]
        observer.send_signal(signal.SIGSTOP)
        for step in range(2, 101):
            send(frame(step))
        observer.send_signal(signal.SIGCONT)
        probe.wait(lambda: clouds[-1].stamp == 100 * 10**8)
        assert len({cloud.stamp for cloud in clouds}) < 100

        send(frame(101, np.empty((0, 2))))
        probe.wait(lambda: not likeliest[-1]["members"] and not drawn[-1].markers)
        assert probe.end("observer", signal.SIGINT) == 0


def test_it_names_the_demos_leaders_within_500_steps():
    graph = sim_graph(SimOptions(speed=0.0, steps=500))
    with running(graph) as probe:
        truth, status = probe.collect(wire.TRUTH), probe.collect(wire.STATUS)
        leaders = probe.collect(observer_wire.LEADERS)
        probe.wait(lambda: truth and status and status[-1]["outcome"] == "timeout")
        probe.wait(lambda: leaders and leaders[-1].stamp >= status[-1]["stamp"])
        assert sorted(leaders[-1].named) == sorted(truth[0]["leaders"])
        assert len(leaders[-1].ranking) == 50
