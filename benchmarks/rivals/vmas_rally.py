"""The rally's followers in VMAS: pushed point masses, with no collisions or sensors."""

import sys
import time

import torch
from vmas import make_env
from vmas.simulator.core import Agent, World
from vmas.simulator.scenario import BaseScenario

agents, episodes, steps, spread = map(int, sys.argv[1:])
episodes, steps = (
    episodes * 16 if agents < 1000 else episodes,
    max(steps // 100, 2),
)  # its best case
torch.set_num_threads(1)


class Rally(BaseScenario):
    def make_world(self, batch_dim: int, device: torch.device) -> World:
        world = World(batch_dim, device, dt=1)
        for number in range(agents):
            world.add_agent(Agent(str(number), collide=False, max_speed=2))
        return world

    def reset_world_at(self, env_index: int | None = None) -> None:
        for agent in self.world.agents:
            agent.set_pos(spread * torch.randn(episodes, 2), None)

    def observation(self, agent: Agent) -> torch.Tensor:
        return torch.cat([agent.state.pos, agent.state.vel], 1)

    def reward(self, agent: Agent) -> torch.Tensor:
        return torch.zeros(episodes)


world = make_env(Rally(), episodes, seed=0, clamp_actions=True)
seen = world.reset()
before = time.process_time()
for _ in range(steps):
    place, velocity = torch.stack(seen, 1).split(2, 2)
    distance = torch.cdist(place, place)
    zone = torch.where(distance < 20, -1.0, 4.0 * ((distance >= 30) & (distance < 50)))
    weight, middle = zone / distance.clamp(min=1e-3), (distance >= 20) & (distance < 30)
    want = weight @ place - weight.sum(2, keepdim=True) * place + (0.1 * middle) @ velocity
    seen = world.step(list(torch.nn.functional.normalize(want, dim=2).unbind(1)))[0]
print(agents * episodes * steps / (time.process_time() - before))
