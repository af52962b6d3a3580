"""Runs nodes as separate processes over real DDS, with a node in the test to talk to them."""

import os
import time
from contextlib import contextmanager

import numpy as np
import rclpy
from rcl_interfaces.srv import ListParameters, SetParameters
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter
from rclpy.signals import SignalHandlerOptions
from std_srvs.srv import Trigger

from swarmlead.lead.control import sensed
from swarmlead.lead.rally import simulate
from swarmlead_ros.node import NoParameters, SwarmNode
from swarmlead_ros.processes import Processes, keep_discovery_local, private_namespace

PATIENCE = 240  # seconds; kernels may be compiling on a loaded machine


class Probe(SwarmNode):
    """The test's own node, called "probe". Its callbacks run only inside `wait`."""

    def __init__(self, processes):
        super().__init__("probe", NoParameters, processes.namespace)
        self.processes = processes
        self._runner = SingleThreadedExecutor()
        self._runner.add_node(self)
        self.every(0.05, lambda: None)

    def collect(self, topic, qos=None):
        """A list that grows by each decoded message of a `wire.Topic`."""
        values = []
        self.subscribe(topic, values.append, qos)
        return values

    def frames(self):
        """A list that grows by each state; none is missed if the probe is a lockstep listener."""
        states = []
        self.watch_swarm(states.append, every_frame=True)
        return states

    def wait(self, condition, repeat=None, seconds=PATIENCE):
        """Spin until `condition()` is true and return it, calling `repeat()` ten times a second."""
        deadline, next_check = time.monotonic() + seconds, 0
        while not (result := condition()):
            if time.monotonic() >= next_check:
                next_check = time.monotonic() + 0.1
                self.processes.check()
                assert time.monotonic() < deadline, "timed out\n" + self.logs()
                if repeat:
                    repeat()
            self._runner.spin_once()
        return result

    def logs(self):
        return "\n".join(f"{name}: {self.processes.output(name)}" for name in self.processes.graph)

    def end(self, name, signal):
        """Signal a part and return its exit status; `restart` brings it back."""
        child = self.processes.children.pop(name)
        os.kill(child.pid, signal)
        return child.wait(PATIENCE)

    def restart(self, name):
        self.processes.start(self.processes.graph[name])

    def wait_until_spinning(self, name):
        """Wait until the node's process of the moment answers a request."""
        client = self.create_client(ListParameters, f"{name}/list_parameters")
        answers = []  # a killed node's service lingers, so ask again and again

        def ask():
            answers.append(client.call_async(ListParameters.Request()))

        self.wait(lambda: any(answer.done() for answer in answers), ask)
        self.destroy_client(client)

    def call(self, service, request=None, kind=Trigger):
        client = self.create_client(kind, service)
        self.wait(client.service_is_ready)
        answer = client.call_async(request or kind.Request())
        self.wait(answer.done)
        self.destroy_client(client)
        return answer.result()

    def set(self, node, **values):
        """Set one parameter of another node, and return the result with its reason."""
        changes = [Parameter(key, value=value).to_parameter_msg() for key, value in values.items()]
        request = SetParameters.Request(parameters=changes)
        return self.call(f"{node}/set_parameters", request, SetParameters).results[0]


@contextmanager
def running(graph=()):
    """Start a list of `NodeSpec` and `Program` in a namespace of its own, and yield a `Probe`."""
    if not rclpy.ok():
        keep_discovery_local()
        rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
    with Processes(list(graph), private_namespace("test")) as processes:
        probe = Probe(processes)
        try:
            yield probe
        finally:
            probe.destroy_node()


def distance_from_kernel(probe, frames, options, steps=50):
    """The most metres by which a robot in the first steps of `frames` strays from the kernel's."""

    def from_the_start():
        stamps = [frame.stamp for frame in frames]
        run = frames[stamps.index(0) :] if 0 in stamps else []
        return len(run) > steps and run[: steps + 1]

    seen = np.array([frame.poses[:, :2] for frame in probe.wait(from_the_start)])
    scenario = options.load().changed(steps=steps)
    poses = simulate(scenario, options.policy or None, seed=options.seed).poses.astype(float)
    true = poses * [scenario.scale.metres, scenario.scale.metres, 1]
    expected = [sensed(scenario, now, options.seed, step)[:, :2] for step, now in enumerate(true)]
    return np.linalg.norm(seen - expected, axis=2).max()
