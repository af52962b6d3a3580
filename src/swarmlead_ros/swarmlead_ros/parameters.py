"""A node's parameters as a frozen dataclass, which declares, checks and documents them."""

import dataclasses
from dataclasses import dataclass
from typing import Any

from swarmlead.scenario import Scenario, load_scenario
from swarmlead.settings import Settings


def parameter(
    default: Any, description: str, within: tuple[float, float] | None = None, live: bool = False
) -> Any:
    """A field of a `Settings` dataclass. Only a `live` one can be set while the node runs."""
    metadata = {"description": description, "live": live} | ({"range": within} if within else {})
    return dataclasses.field(default=default, metadata=metadata)


@dataclass(frozen=True)
class ScenarioParameters(Settings):
    scenario: str = parameter("rally", "A shipped scenario or a YAML file.")
    agents: int | None = parameter(None, "Swarm size, if not the scenario's.")
    leaders: int | None = parameter(None, "How many lead, if not as in the scenario.")
    steps: int | None = parameter(None, "Length of a run, if not the scenario's.")
    seed: int = parameter(0, "Draws the start, the leaders and the noise.", (0, 2**63 - 1))

    def load(self) -> Scenario:
        return load_scenario(
            self.scenario, agents=self.agents, leaders=self.leaders, steps=self.steps
        )
