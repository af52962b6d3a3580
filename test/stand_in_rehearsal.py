"""The bridge's logic, the controllers and stand-in bodies in one loop, on a clock of its own."""

import itertools
import math
import random
from collections import deque

import numpy as np

from stand_in_body import Body
from swarmlead.lead import control
from swarmlead.lead.policy import load_policy
from swarmlead_ros.fleet.roster import half_arena
from swarmlead_ros.fleet.supervisor import Supervisor

TICK = 0.05


class Rehearsal:
    """Commands take a tick to arrive. `faults[row]` changes a robot's pose; None silences it."""

    def __init__(self, roster, seed=0, sloppiness=0.0, arrival_percent=100.0):
        self.roster, self.scenario = roster, roster.load_scenario()
        self.supervisor = Supervisor(roster, arrival_percent)
        self.trial, self.now, self.faults = self.supervisor.trial, 0.0, {}
        self.bodies = [
            Body(robot.model, start, 1000 * seed + row, sloppiness)
            for row, (robot, start) in enumerate(
                zip(roster.robots, roster.start_poses, strict=True)
            )
        ]
        self.closest_gap = self.closest_pair = math.inf  # the first counts walls too
        self.control = self._steer
        self._walls = half_arena(self.scenario).tolist()
        self._policy = load_policy(None, self.scenario)
        self._memory = control.new_memory(self.scenario, len(self.bodies))
        self._random, self._ticks, self._under_way = random.Random(seed), 0, deque([{}])

    @property
    def truth(self):
        return np.array([body.pose for body in self.bodies])

    def percent_at_goal(self):
        return control.percent_reached(
            self.scenario, self.truth, self.roster.leaders, self.trial.goal
        )

    def troubles(self):
        return self.supervisor.troubles(self.now)

    def arm(self):
        self.run(0.2)
        self.supervisor.arm(self.now)
        return self

    def run(self, seconds):
        for _ in range(round(seconds / TICK)):
            self._tick()

    def finish(self):
        while self.trial.armed:
            self._tick()
        self.run(0.5)
        return self.trial.scores()

    def _tick(self):
        self._ticks += 1
        self.now, supervisor = self._ticks * TICK, self.supervisor
        for row, robot in enumerate(self.roster.robots):
            self._sense(row, robot.pose)
        supervisor.survey(self._ticks, self.now)
        if self.control:
            seen = np.where(supervisor.valid[:, None], supervisor.poses, np.nan)
            supervisor.answers.receive(self._ticks, np.arange(len(seen)), self.control(seen))
        self._under_way.append(supervisor.orders(self.now))
        for row, velocity in self._under_way.popleft().items():
            self.bodies[row].command(*velocity)
        for body in self.bodies:
            body.roll(TICK)
        sized = list(zip(self.bodies, self.roster.radii.tolist(), strict=True))
        for body, radius in sized:
            to_wall = min(self._walls[axis] - abs(body.pose[axis]) for axis in (0, 1))
            self.closest_gap = min(self.closest_gap, to_wall - radius)
        for (one, radius), (other, its_radius) in itertools.combinations(sized, 2):
            gap = math.dist(one.pose[:2], other.pose[:2]) - radius - its_radius
            self.closest_pair = min(self.closest_pair, gap)
        self.closest_gap = min(self.closest_gap, self.closest_pair)

    def _sense(self, row, source):
        body, tracker = self.bodies[row], self.supervisor.trackers[row]
        stamp = round(self.now * 1e9) - 10**16
        noisy = tuple(value + self._random.gauss(0, 0.002) for value in body.pose)
        pose = self.faults.get(row, lambda same: same)(
            noisy if source == "mocap" else body.odometry
        )
        if pose:
            tracker.take("mocap" if source == "mocap" else "odometry", pose, stamp, self.now)
        if source == "amcl" and self._ticks % 25 == 1:
            tracker.take("amcl", noisy, stamp, self.now)

    def _steer(self, seen):
        leaders, memory = self.roster.leaders, self._memory
        if self._ticks % 2:  # a step of the scenario is two ticks
            memory = memory.copy()
        led = memory.copy()
        commands = control.follower_commands(self.scenario, seen, memory)
        commands[leaders] = control.leader_commands(
            self.scenario, self._policy, seen, leaders, self.trial.goal, led
        )
        memory[:, leaders] = led[:, leaders]
        return commands
