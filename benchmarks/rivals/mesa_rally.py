"""The rally's followers in Mesa: one Python object for each, in its continuous space."""

import sys
import time

import numpy as np
from mesa import Model
from mesa.experimental.continuous_space import ContinuousSpace, ContinuousSpaceAgent

agents, _, steps, spread = map(int, sys.argv[1:])
steps = max(steps // 10, 1)


class Follower(ContinuousSpaceAgent):
    heading = turn = 0.0

    def decide(self) -> None:
        others, distances = self.get_neighbors_in_radius(50)
        if not others:
            self.turn = 0.0
            return
        toward = self.space.calculate_difference_vector(self.position, others) @ [1, 1j] / distances
        along = np.exp(1j * np.array([other.heading for other in others]))
        terms = np.where(distances < 20, -toward, np.where(distances < 30, 0.2 * along, 4 * toward))
        self.turn = np.clip(np.angle(terms.sum() * np.exp(-1j * self.heading)), -0.165, 0.165)

    def move(self) -> None:
        self.heading += self.turn
        self.position = self.position + 2 * np.array([np.cos(self.heading), np.sin(self.heading)])


model = Model(rng=0)
plane = ContinuousSpace([[-1e5, 1e5]] * 2, random=model.random, n_agents=agents)
for _ in range(agents):
    follower = Follower(plane, model)
    follower.position, follower.heading = model.rng.normal(0, spread, 2), model.rng.uniform(0, 6.28)
before = time.process_time()
for _ in range(steps):
    model.agents.do("decide")
    model.agents.do("move")
print(agents * steps / (time.process_time() - before))
