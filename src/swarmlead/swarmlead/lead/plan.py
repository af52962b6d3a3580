"""How a training run searches, with each method's defaults."""

from dataclasses import MISSING, dataclass
from typing import Any, Literal

from swarmlead.errors import InputError
from swarmlead.lead.inputs import INPUTS, PAPER_INPUTS
from swarmlead.lead.policy import MAX_HIDDEN_UNITS, Policy, check_inputs
from swarmlead.scenario import MAX_STEPS
from swarmlead.settings import Settings, bounded, build, choose


@dataclass(frozen=True)
class Plan(Settings):
    method: Literal["cma", "ga"]
    inputs: tuple[str, ...]
    early_stop: bool  # once the favourite succeeds in full-length trials
    hidden_units: int = bounded(MISSING, 1, MAX_HIDDEN_UNITS)
    generations: int = bounded(MISSING, 1, 10_000)
    population: int = bounded(MISSING, 4, 256)
    episodes: int = bounded(MISSING, 1, 10_000)  # for each candidate, scenario and generation
    episode_steps: int = bounded(MISSING, 1, MAX_STEPS)  # and never more than the scenario's
    step_size: float = bounded(MISSING, 1e-6, 100)
    trials: int = bounded(100, 1, 100_000)  # for each finalist and scenario
    seed: int = bounded(0, 0, 2**63 - 1)

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.inputs:
            raise InputError("inputs is empty")
        object.__setattr__(self, "inputs", check_inputs(self.inputs))


_DEFAULTS: dict[str, dict[str, Any]] = {
    "cma": {
        "inputs": INPUTS,
        "early_stop": True,
        "hidden_units": 4,
        "generations": 200,
        "population": 16,
        "episodes": 2,
        "episode_steps": 3000,
        "step_size": 1.0,
    },
    "ga": {
        "inputs": PAPER_INPUTS,
        "early_stop": False,
        "hidden_units": 6,
        "generations": 400,
        "population": 15,
        "episodes": 1,
        "episode_steps": MAX_STEPS,
        "step_size": 0.1,
    },
}
_REFINING_STEP = 0.3


def make_plan(method: str = "cma", start: Policy | None = None, **given: Any) -> Plan:
    """The method's defaults, amended by what is `given`; a `start` policy fixes the network."""
    method = choose(method, _DEFAULTS, "method")
    given = {key: value for key, value in given.items() if value is not None}
    values = {"method": method, **_DEFAULTS[method]}
    if start:
        if "inputs" in given or "hidden_units" in given or not start.hidden:
            raise InputError(
                "start_from takes a learned policy, which sets inputs and hidden_units"
            )
        values |= {"inputs": start.inputs, "hidden_units": len(start.hidden)}
        values["step_size"] = min(values["step_size"], _REFINING_STEP)
    return build(Plan, values | given)
