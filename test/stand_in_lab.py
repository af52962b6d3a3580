"""A room of stand-in robots, each a process with its own watchdog, and the graph that drives it."""

import dataclasses
import itertools
import json
import math
import os
import signal
import sys
import time
from collections import deque
from contextlib import contextmanager

import numpy as np

import stand_in_robot
from ros_graph import running
from stand_in_robot import ABOARD, HEALTHY, JUMP, NAN, SILENT, TRUTH
from swarmlead_ros import watchdog, wire
from swarmlead_ros.fleet.graph import RosterOptions, roster_graph
from swarmlead_ros.fleet.roster import Point, Robot, Roster, Start, save_roster
from swarmlead_ros.graph import NodeSpec, Program

MONTH = 30 * 86_400
MIXED = Roster(
    (
        Robot("ada", "burger", Start(-0.6, 0.0, 0.0), "leader", onboard=True),
        Robot("bo", "waffle", Start(-0.9, 0.9, 0.5), "leader", "mocap", "bo/mocap"),
        Robot("cy", "turtlebot4", Start(-1.2, -0.8, 1.0)),
        Robot("di", "burger", Start(-1.6, 0.1, -0.5), pose="amcl"),
    ),
    Point(0.6, 0.0),
)
POSE_FAULTS = {"silenced pose": SILENT, "NaN pose": NAN, "jumping pose": JUMP}


class Lab:
    """The first robot is heard through a radio. Every other one takes `TwistStamped`."""

    def __init__(self, probe, roster, folder, seed):
        self.probe, self.roster, self.path = probe, roster, folder / "roster.yaml"
        self.scores, self.closest_gap = folder / "scores", math.inf
        self.truth = np.memmap(folder / "truth", TRUTH, "w+", shape=len(roster.robots))
        self._statuses = probe.collect(wire.STATUS)
        self._states = deque(maxlen=1)
        probe.subscribe(wire.STATE, self._states.append, wire.NEWEST)
        save_roster(roster, self.path)
        for row, robot in enumerate(roster.robots):
            self._switch_on(row, robot, 1000 * seed + row)

    def _switch_on(self, row, robot, seed):
        def start(part, *command, remap=()):
            names = [f"__ns:={self.probe.get_namespace()}/{robot.name}", *remap]
            rules = [word for name in names for word in ("-r", name)]
            command = (sys.executable, *command, "--ros-args", *rules)
            self.probe.processes.start(Program(f"{robot.name}_{part}", command))

        settings = {
            "truth": str(self.truth.filename),
            "row": row,
            "model": robot.model,
            "start": dataclasses.astuple(robot.start),
            "pose": robot.pose,
            "stamped": bool(row % 2),
            "clock_error": (row % 3 - 1) * 3 * MONTH,
            "by_radio": row == 0,
            "seed": seed,
        }
        start("base", stand_in_robot.__file__, "robot", json.dumps(settings))
        aboard = [f"{watchdog.REQUEST}:={ABOARD}{watchdog.REQUEST}"] * (row == 0)
        if robot.watchdog:
            start("watchdog", watchdog.__file__, remap=aboard)
        if robot.onboard:
            own = {"robots": [robot.name], "scenario": self.roster.scenario}
            self.probe.processes.start(NodeSpec("leader_controller", own, name=f"{robot.name}_own"))
        if row == 0:
            start("radio", stand_in_robot.__file__, "radio", "{}")

    def launch(self, **options):
        """Start what turtlebot.launch.py does, but for those that only watch."""
        options = RosterOptions(roster=str(self.path), scores=str(self.scores), **options)
        for part in roster_graph(options):
            if part.name != "observer":
                self.probe.processes.start(part)

    @property
    def status(self):
        return self._statuses[-1] if self._statuses else {}

    def wait(self, condition, **options):
        return self.probe.wait(condition, self._measure_gaps, **options)

    def pause(self, seconds):
        until = time.monotonic() + seconds
        self.wait(lambda: time.monotonic() >= until)

    def insist(self, service):
        """Call until the bridge agrees; on a busy machine a pose is stale now and then."""
        deadline = time.monotonic() + 120
        while not (answer := self.probe.call(service)).success:
            assert time.monotonic() < deadline, f"{answer.message}\n{self.probe.logs()}"
            self.pause(0.3)

    def trial(self):
        """Put the robots on their start poses, run a trial, and return its scores."""
        before = set(self.scores.glob("trial*"))
        self.carry_back()
        self.insist(wire.ARM)
        (path,) = self.wait(lambda: set(self.scores.glob("trial*")) - before, seconds=400)
        self.wait_until_standing(range(len(self.truth)))
        return json.loads(path.read_text())

    def carry_back(self):
        self.truth["carry_to"], self.truth["carry"] = self.roster.start_poses, 1
        self.probe.wait(lambda: not self.truth["carry"].any())
        self.insist(wire.ANCHOR)
        self._states.clear()  # arming before the bridge has seen the move would make it a jump
        starts = self.roster.start_poses[:, :2]
        self.wait(lambda: self._states and abs(self._states[0].poses[:, :2] - starts).max() < 0.1)

    def percent_at_goal(self):
        followers = np.delete(self.truth["pose"], self.roster.leaders, axis=0)[:, :2]
        distances = np.hypot(*(followers - dataclasses.astuple(self.roster.goal)).T)
        return 100 * np.mean(distances <= self.status["goal_radius"])

    def wait_until_standing(self, rows, seconds=0.6):
        """See these robots stand for `seconds` from now on, and return when the last stopped."""
        truth, rows, began = self.truth, list(rows), time.monotonic()

        def rested():
            return (truth["seen_at"] - np.maximum(truth["moved_at"], began))[rows].min()

        self.wait(lambda: rested() > seconds, seconds=20)
        return truth["moved_at"][rows].max()

    def set_off(self, goal=(3.5, 2.5)):
        """From the start poses, toward a goal that is far away."""
        send = self.probe.publisher(wire.GOAL_POSE)
        self.probe.call(wire.STOP)
        self.probe.wait(lambda: self.status["goal"] == list(goal), lambda: send(goal))
        self.wait(lambda: not self.status["armed"])
        self.carry_back()
        self.insist(wire.ARM)

    @contextmanager
    def standing_after(self, fault, speed=0.0):
        """Cause a fault while its robots drive above `speed`, and yield their seconds to stand."""
        rows, cause, mend = self.faults()[fault]
        self.wait(lambda: self.status.get("armed") and not self.status["unhealthy"])
        self.wait(lambda: (self.truth["speed"][rows] > speed).sum() >= math.ceil(len(rows) / 2))
        began = time.monotonic()
        cause()
        try:
            yield self.wait_until_standing(rows) - began
        finally:
            mend()

    def faults(self):
        """For each, the robots that it affects, its cause and its cure."""
        probe, names, leaders = self.probe, self.roster.names, self.roster.leaders
        everyone = list(range(len(names)))
        followers = [row for row in everyone if row not in leaders]
        from_here = [row for row in leaders if not self.roster.robots[row].onboard]

        def send(part, number):
            return lambda: os.kill(probe.processes.children[part].pid, number)

        def killed(part, rows, number=signal.SIGKILL):
            return rows, lambda: probe.end(part, number), lambda: probe.restart(part)

        def paused(part, rows):
            return rows, send(part, signal.SIGSTOP), send(part, signal.SIGCONT)

        def pose(fault, row):
            return lambda: self.truth["fault"].__setitem__(row, fault)

        return {
            "leader controller killed": killed("leader_controller", from_here),
            "follower controller killed": killed("follower_controller", followers),
            "bridge killed": killed("fleet_bridge", everyone),
            "bridge ended": killed("fleet_bridge", everyone, signal.SIGINT),
            "link cut": paused(f"{names[0]}_radio", [0]),
            "watchdog killed": killed(f"{names[1]}_watchdog", [1]),
            "watchdog ended": killed(f"{names[1]}_watchdog", [1], signal.SIGTERM),
            "watchdog hung": paused(f"{names[1]}_watchdog", [1]),
            "fleet/stop": (everyone, lambda: probe.call(wire.STOP), lambda: None),
        } | {
            name: ([row], pose(fault, row), pose(HEALTHY, row))
            for (name, fault), row in zip(POSE_FAULTS.items(), (2, 1, 3), strict=True)
        }

    def _measure_gaps(self):
        if self.status.get("armed") and self.truth["seen_at"].all():
            sized = zip(self.truth["pose"][:, :2].tolist(), self.roster.radii.tolist(), strict=True)
            for (here, radius), (there, its_radius) in itertools.combinations(sized, 2):
                gap = math.dist(here, there) - radius - its_radius
                self.closest_gap = min(self.closest_gap, gap)


@contextmanager
def stand_in_lab(roster, folder, seed=0):
    with running() as probe:
        yield Lab(probe, roster, folder, seed)
