"""The fleet bridge under load, beside a plain rclpy node; its logic alone; and the doctor."""

import argparse
import math
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from std_srvs.srv import Trigger

from benchmarks import measure
from swarmlead.scenario import Arena
from swarmlead_ros import watchdog, wire
from swarmlead_ros.fleet.graph import RosterOptions, roster_graph
from swarmlead_ros.fleet.links import Unwatched
from swarmlead_ros.fleet.roster import Point, Robot, Roster, Start, load_roster, save_roster
from swarmlead_ros.graph import Program
from swarmlead_ros.processes import keep_discovery_local, private_namespace

sys.path.append(str(Path(__file__).parents[1] / "test"))
from ros_graph import running
from stand_in_body import Body
from stand_in_rehearsal import TICK, Rehearsal

_PERIOD = 0.05
_SERIALS = 10_000  # a pose carries its serial number in the digits of x below 0.1 mm
_SETTLED = 0.5  # seconds; the last poses of a run may not have been answered yet


def grid_roster(robots: int) -> Roster:
    side = math.ceil(math.sqrt(robots))
    fleet = tuple(
        Robot(
            f"tb{row}",
            "burger",
            Start(-0.9 * (row // side), 0.9 * (row % side - side / 2)),
            "leader" if row < 2 else "follower",
        )
        for row in range(robots)
    )
    return Roster(fleet, Point(15.0, 0.0), arena=Arena(40.0, 40.0))


class Inbox(list[tuple[float, Any]]):
    """A topic's messages, each with the time at which DDS received it."""

    def __init__(self, probe: Any, kind: Any, topic: str, qos: Any) -> None:
        self._kind = kind
        self._source = probe.create_subscription(
            kind, topic, print, qos, callback_group=Unwatched()
        )

    def fetch(self) -> None:
        while taken := self._source.handle.take_message(self._kind, False):
            self.append((taken[1]["received_timestamp"] / 1e9, taken[0]))


class Load:
    """Robots in this process, which report at 20 Hz, one after the other, and obey."""

    def __init__(self, probe: Any, roster: Roster) -> None:
        self._starts, names = roster.start_poses, roster.names
        self._bodies = [Body("burger", (0.0, 0.0, 0.0), sloppiness=0.0) for _ in names]
        self._odometry = [probe.create_publisher(Odometry, f"{name}/odom", 10) for name in names]
        self._requests = [
            Inbox(probe, Twist, f"{name}/{watchdog.REQUEST}", wire.QUEUED) for name in names
        ]
        self._states, self._answers = (
            Inbox(probe, topic.message, topic.name, topic.qos)
            for topic in (wire.STATE, wire.COMMANDS)
        )
        self._sent: list[list[float]] = []

    def play(self, seconds: float, numbered: bool = False) -> None:
        for inbox in (self._states, self._answers, *self._requests):
            inbox.fetch()
            inbox.clear()
        self._sent = [[] for _ in self._bodies]
        message, due = Odometry(), time.monotonic()
        for serial in range(1, round(seconds / _PERIOD) + 1):
            for row, (body, requests) in enumerate(zip(self._bodies, self._requests, strict=True)):
                due += _PERIOD / len(self._bodies)
                time.sleep(max(due - time.monotonic(), 0))
                requests.fetch()
                if requests:
                    body.command(requests[-1][1].linear.x, requests[-1][1].angular.z)
                body.roll(_PERIOD)
                x, y, heading = body.odometry
                wire.write_pose(
                    message.pose.pose, round(x, 4) + numbered * serial / 1e8, y, heading
                )
                self._sent[row].append(time.time())
                self._odometry[row].publish(message)
            self._states.fetch()
            self._answers.fetch()

    @property
    def commands_a_pose(self) -> float:
        return sum(map(len, self._requests)) / sum(map(len, self._sent))

    def latencies(self) -> wire.Array:
        """From each pose to the first command sent once both controllers had answered it."""
        answered: dict[int, list[float]] = {}
        for at, message in self._answers:
            answered.setdefault(wire.from_time(message.header.stamp), []).append(at)
        states = [wire.decode_state(message) for _, message in self._states]
        states = [state for state in states if len(answered.get(state.stamp, ())) == 2]
        answered_at = np.array([max(answered[state.stamp]) for state in states] + [np.inf])
        along = np.array([state.poses[:, 0] for state in states]) - self._starts[:, 0]
        serials = np.maximum.accumulate(np.rint(along * 1e8) % _SERIALS)
        latencies = []
        for row, sent in enumerate(np.array(self._sent)[:, : -round(_SETTLED / _PERIOD)]):
            first_state = np.searchsorted(serials[:, row], np.arange(len(sent)) + 1)
            arrivals = np.array([at for at, _ in self._requests[row]] + [np.inf])
            latencies.append(arrivals[np.searchsorted(arrivals, answered_at[first_state])] - sent)
        return np.concatenate(latencies)

    def cores_during(self, seconds: float, groups: list[list[int]]) -> list[float]:
        before, began = [measure.cpu_seconds(pids) for pids in groups], time.monotonic()
        self.play(seconds, numbered=True)
        spent = np.subtract([measure.cpu_seconds(pids) for pids in groups], before)
        return list(spent / (time.monotonic() - began))


def time_bridge(path: Path, seconds: float) -> list[object]:
    options = RosterOptions(roster=str(path), scores=str(path.parent), trial=False)
    with running(part for part in roster_graph(options) if part.name != "observer") as probe:
        load, statuses = Load(probe, load_roster(path)), probe.collect(wire.STATUS)
        arm = probe.create_client(Trigger, wire.ARM)

        def step() -> None:
            arm.call_async(Trigger.Request())
            load.play(0.3)

        probe.wait(lambda: statuses and statuses[-1]["armed"], step)
        load.play(1.0)
        bridge, *controllers = (child.pid for child in probe.processes.children.values())
        cores = load.cores_during(seconds, [[bridge], controllers])
        milliseconds = 1000 * np.percentile(load.latencies(), [50, 99], method="higher")
        return [*milliseconds, *cores, measure.megabytes([bridge])]


def time_plain_node(roster: Roster, seconds: float) -> list[object]:
    with running() as probe:
        script = str(Path(__file__).with_name("rivals") / "plain_relay.py")
        command = (sys.executable, script, probe.get_namespace(), *roster.names)
        probe.processes.start(Program("plain", command))
        load = Load(probe, roster)
        last = f"{roster.names[-1]}/odom"
        probe.wait(lambda: probe.count_subscribers(last))
        load.play(1.0)
        (cores,) = load.cores_during(seconds, [[probe.processes.children["plain"].pid]])
        return [cores, 100 * load.commands_a_pose]


def time_without_robots(path: Path) -> list[object]:
    fleet = Rehearsal(load_roster(path), arrival_percent=None).arm()
    fleet.run(0.5)
    supervisor, now = fleet.supervisor, fleet.now

    def ticks() -> None:
        for _ in range(100):
            supervisor.survey(0, now)
            supervisor.answers.receive(0, np.arange(len(wanted)), wanted)
            supervisor.orders(now + TICK)

    wanted = np.full((len(fleet.bodies), 2), 0.2)
    reading = measure.call(lambda: load_roster(path)).cpu_seconds
    return [1000 * reading, 10 * measure.call(ticks).cpu_seconds]


def time_doctor(path: Path) -> list[object]:
    """It finds no robot, and so ends with status 1."""
    keep_discovery_local()
    doctor = f'"$0" -m swarmlead_cli doctor "$1" --namespace {private_namespace("none")}'
    cost = measure.process("sh", "-c", f"{doctor} --seconds 0.5; [ $? = 1 ]", sys.executable, path)
    return [cost.cpu_seconds, cost.megabytes]


def _rosters(sizes: list[int]) -> Iterator[tuple[int, Path]]:
    with tempfile.TemporaryDirectory() as folder:
        for robots in sizes:
            save_roster(grid_roster(robots), path := Path(folder, "roster.yaml"))
            yield robots, path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--robots", type=int, nargs="+", default=[5, 50, 200])
    parser.add_argument("--seconds", type=float, default=5.0, help="of measuring, for each size")
    given = parser.parse_args()
    measure.table(
        "Robots at 20 Hz",
        [
            *("robots", "latency, ms: median", "99%", "cores: bridge", "controllers"),
            *("bridge, MB", "plain node: cores", "% of poses answered"),
        ],
        (
            [
                robots,
                *time_bridge(path, given.seconds),
                *time_plain_node(load_roster(path), min(given.seconds, 5.0)),
            ]
            for robots, path in _rosters(given.robots)
        ),
    )
    measure.table(
        "Without robots",
        ["robots", "reading the roster, ms", "a tick's logic, ms", "doctor: CPU seconds", "MB"],
        (
            [robots, *time_without_robots(path), *time_doctor(path)]
            for robots, path in _rosters(given.robots)
        ),
    )


if __name__ == "__main__":
    main()
