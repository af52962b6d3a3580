"""Runs the simulated graph through crashes, clock jumps and broken messages."""

import math
import random
import signal
from pathlib import Path
from typing import NamedTuple

import numpy as np
from geometry_msgs.msg import TwistStamped
from nav_msgs.msg import Odometry
from sensor_msgs.msg import PointCloud2
from std_msgs.msg import String

from ros_graph import distance_from_kernel, running
from swarmlead_ros import wire
from swarmlead_ros.graph import SimOptions, robot_names, sim_graph, step_length

_STEPS_BETWEEN_FAULTS = 20
_BAD_NUMBERS = (math.nan, math.inf, -math.inf, 1e300)


class Stress(NamedTuple):
    steps: int
    kills: int
    broken_messages: int
    bad_commands: int  # not finite, or beyond the robots' limits
    growth: dict[str, float]  # megabytes for each node, over the last half of the run
    distance_from_kernel: float  # metres, in a fresh run afterwards on the same nodes


class Saboteur:
    def __init__(self, probe, scenario, per_robot, seed):
        self.probe, self.scenario, self.random = probe, scenario, random.Random(seed)
        self.steps = self.kills = self.broken_messages = self.bad_commands = 0
        self.stamp, self._publishers = 0, {}
        self._top_speed = scenario.motion.max_speed * scenario.scale.metres / scenario.scale.seconds
        self._top_turn = scenario.motion.max_turn / scenario.scale.seconds
        self._robots = robot_names(range(scenario.agents))
        self._state_topics = [wire.STATE] if per_robot else [wire.STATE, wire.SIM_STATE]
        self._per_robot, self.status = per_robot, {}
        probe.subscribe(wire.STATUS, self.status.update)
        if per_robot:
            for name in self._robots:
                probe.create_subscription(TwistStamped, f"{name}/cmd_vel", self._on_twist, 1000)
        else:
            probe.create_subscription(PointCloud2, wire.SIM_COMMANDS.name, self._on_cloud, 1000)

    def _on_twist(self, message):
        self._check(
            wire.from_time(message.header.stamp), message.twist.linear.x, message.twist.angular.z
        )

    def _on_cloud(self, message):
        stamp, rows = wire.decode_cloud(message, wire.COMMAND_ROW)
        self._check(stamp, rows["v"], rows["omega"])

    def _check(self, stamp, speed, turn):
        within = (abs(speed) <= 1.001 * self._top_speed) & (abs(turn) <= 1.001 * self._top_turn)
        self.bad_commands += not np.all(within)
        if stamp != self.stamp and np.any(speed):
            self.steps += stamp == self.stamp + step_length(self.scenario)
            self.stamp = stamp

    def drive(self, steps):
        """Wait until the swarm has been driven for so many more steps, and all robots are well."""
        until = self.steps + steps
        self.probe.wait(lambda: self.steps >= until and not self.status.get("unhealthy", True))

    def crash(self, names):
        """Kill nodes in one random order and restart them in another, then see them all work."""
        for name in self.random.sample(names, len(names)):
            self.probe.end(name, signal.SIGKILL)
            self.kills += 1
        for name in self.random.sample(names, len(names)):
            self.probe.restart(name)
        for name in names:
            self.probe.wait_until_spinning(name)
        self.status.clear()
        self.drive(_STEPS_BETWEEN_FAULTS)

    def send_broken_message(self):
        topic, qos, message = self.random.choice(self._broken_messages())
        if topic not in self._publishers:
            self._publishers[topic] = self.probe.create_publisher(type(message), topic, qos)
            self.probe.wait(self._publishers[topic].get_subscription_count)
        self._publishers[topic].publish(message)
        self.broken_messages += 1

    def _broken_messages(self):
        bad, agents = self.random.choice(_BAD_NUMBERS), self.scenario.agents
        late = self.random.randrange(self.stamp + 1)
        stamp = self.random.choice([self.stamp, self.stamp + step_length(self.scenario), late, 0])
        ids, valid = np.arange(agents, dtype=np.uint32), np.ones(agents, bool)
        poses = np.random.default_rng(self.steps).normal(size=(agents, 3))
        spoilt = np.where(poses > 0.5, bad, poses)
        with np.errstate(over="ignore"):
            states = [
                wire.encode_state(wire.State(late, ids, poses, valid)),
                wire.encode_state(wire.State(stamp, ids, spoilt, valid)),
                wire.encode_state(wire.State(stamp, ids + 2**31, poses, valid)),
                wire.encode_state(wire.State(stamp, ids[:0], poses[:0], valid[:0])),
            ]
        commands = [
            wire.encode_commands(wire.Commands(stamp, ids, spoilt[:, :2] * 100)),
            wire.encode_commands(wire.Commands(late, ids + 2**31, poses[:, :2])),
        ]
        clouds = [PointCloud2(), PointCloud2(height=1, width=3, data=b"short")]
        sendings = [(topic, cloud) for topic in self._state_topics for cloud in states + clouds]
        sendings += [(wire.COMMANDS, cloud) for cloud in commands + clouds + states[:1]]
        sendings += [
            (wire.GOAL_POSE, wire.encode_goal((math.nan, 0))),
            (wire.NAMES, String(data="")),
        ]
        choices = [(topic.name, topic.qos, message) for topic, message in sendings]
        if self._per_robot:
            odometry = Odometry(header=wire.header(stamp))
            odometry.pose.pose.position.x = bad
            choices += [(f"{name}/odom", 1, odometry) for name in self._robots[:4]]
        return choices

    def pester(self, until_step):
        while self.steps < until_step:
            self.send_broken_message()
            self.drive(_STEPS_BETWEEN_FAULTS)


def megabytes(probe):
    """The memory that each node holds, without files and shared pages."""
    held = {}
    for name, child in probe.processes.children.items():
        status = Path(f"/proc/{child.pid}/status").read_text().split()
        held[name] = int(status[status.index("RssAnon:") + 1]) / 1024
    return held


def stress(scenario, steps, crashes, seed=0):
    """Crashes fall in the first two fifths, so that a leak has the rest in which to show."""
    options = SimOptions(scenario=scenario, speed=0, trial=False, seed=seed)
    loaded, graph = options.load(), sim_graph(options)
    names = [node.name for node in graph]
    with running(graph) as probe:
        saboteur = Saboteur(probe, loaded, options.has_robot_topics(loaded.agents), seed)
        saboteur.drive(1)
        turns = saboteur.random.sample(names, len(names))
        for crash in range(crashes):
            saboteur.pester(0.4 * steps * (crash + 1) / crashes)
            others = saboteur.random.sample(names, saboteur.random.randrange(len(names)))
            saboteur.crash(sorted({turns[crash % len(turns)], *others}))
        saboteur.pester(steps / 2)
        before = megabytes(probe)
        saboteur.pester(steps)
        growth = {name: size - before[name] for name, size in megabytes(probe).items()}
        counts = saboteur.steps, saboteur.kills, saboteur.broken_messages

        probe.end("simulator", signal.SIGKILL)
        frames = probe.frames()
        simulator = probe.processes.graph["simulator"]
        simulator.parameters["listeners"] = ["observer", "probe"]
        probe.processes.start(simulator)
        distance = distance_from_kernel(probe, frames, options)
        return Stress(*counts, saboteur.bad_commands, growth, distance)
