"""The simulator's physics, in SI units and without ROS."""

from collections import deque

import numpy as np
from numpy.typing import NDArray

from swarmlead.lead import control
from swarmlead.scenario import Scenario
from swarmlead.swarm.flock import Flock

Array = NDArray[np.float64]


class RallyWorld:
    """Robots that obey commands after the scenario's delay, and report poses with its noise."""

    def __init__(self, scenario: Scenario, seed: int) -> None:
        self._scenario, self._seed = scenario, seed
        self._poses, _, self.leaders = control.draw_start(scenario, seed)
        self.velocities = np.zeros((scenario.agents, 2))
        self._on_their_way = deque([self.velocities] * scenario.sensing.delay)
        control.move(scenario, self._poses, self.velocities)  # compiles

    def poses(self, step: int) -> Array:
        return control.sensed(self._scenario, self._poses, self._seed, step)

    def advance(self, commands: Array) -> None:
        self._on_their_way.append(commands)
        self.velocities = self._on_their_way.popleft()
        self._poses = control.move(self._scenario, self._poses, self.velocities)


class FlockWorld:
    """A flock, which takes no commands."""

    def __init__(self, scenario: Scenario, seed: int) -> None:
        Flock(scenario, seed).step()  # compiles
        self._flock = Flock(scenario, seed)
        self._unit = np.array([scenario.scale.metres, scenario.scale.metres, 1.0])
        self.leaders = self._flock.leaders

    def poses(self, step: int) -> Array:
        return self._flock.poses * self._unit

    def advance(self, commands: Array) -> None:
        self._flock.step()
