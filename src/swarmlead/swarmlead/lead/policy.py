"""A leader's policy, and its JSON file."""

import dataclasses
import json
import logging
import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from swarmlead.errors import InputError
from swarmlead.files import CONFIG, find_file, write_text
from swarmlead.lead.inputs import INPUTS
from swarmlead.scenario import Scenario
from swarmlead.settings import choose, read_json

VERSION = 1
MAX_HIDDEN_UNITS = 256
_MAX_WEIGHT = 1e12
Rows = tuple[tuple[float, ...], ...]


@dataclass(frozen=True)
class Policy:
    """A network with one hidden layer. With no hidden units it is the baseline leader."""

    format: Literal["swarmlead-policy"]
    inputs: tuple[str, ...]
    hidden: Rows  # for each unit: a weight for each input, then the bias
    output: Rows  # for speed and for heading: a weight for each unit, then the bias
    trained_for: dict[str, float] = field(default_factory=dict)
    training: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        object.__setattr__(self, "inputs", check_inputs(self.inputs))
        if len(self.hidden) > MAX_HIDDEN_UNITS:
            raise InputError(f"hidden has more than {MAX_HIDDEN_UNITS} units")
        if any(len(row) != len(self.inputs) + 1 for row in self.hidden):
            raise InputError(f"each row of hidden needs {len(self.inputs)} weights and a bias")
        if [len(row) for row in self.output] != [len(self.hidden) + 1] * 2:
            raise InputError(f"output needs two rows of {len(self.hidden)} weights and a bias")
        if not all(abs(value) < _MAX_WEIGHT for row in self.hidden + self.output for value in row):
            raise InputError(f"weights must be numbers smaller than {_MAX_WEIGHT:g}")

    @classmethod
    def from_weights(
        cls, inputs: tuple[str, ...], weights: NDArray[np.floating], **records: Any
    ) -> "Policy":
        """Build a policy from `weight_count` numbers."""
        units = (len(weights) - 2) // (len(inputs) + 3)
        hidden, output = np.split(weights, [units * (len(inputs) + 1)])
        layers = hidden.reshape(units, len(inputs) + 1), output.reshape(2, units + 1)
        rows = [tuple(map(tuple, layer.tolist())) for layer in layers]
        return cls("swarmlead-policy", inputs, rows[0], rows[1], **records)

    def layers(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """`hidden` and `output` as arrays."""
        return np.reshape(self.hidden, (-1, len(self.inputs) + 1)), np.array(self.output)

    def weights(self) -> NDArray[np.float64]:
        """The inverse of `from_weights`."""
        return np.concatenate(self.hidden + self.output)

    def save(self, path: str | Path) -> None:
        """Write the policy's file."""
        entries = {"version": VERSION, **dataclasses.asdict(self)}.items()
        lines = (f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in entries)
        write_text(path, "{\n" + ",\n".join(lines) + "\n}\n")


def check_inputs(inputs: tuple[str, ...]) -> tuple[str, ...]:
    """Refuse unknown or repeated input names."""
    names = tuple(choose(name, INPUTS, "input") for name in inputs)
    if len(set(names)) < len(names):
        raise InputError(f"inputs names one input twice: {', '.join(names)}")
    return names


def weight_count(inputs: int, units: int) -> int:
    """How many weights and biases a network has."""
    return units * (inputs + 3) + 2


BASELINE = Policy.from_weights((), np.zeros(2))


def conditions(scenario: Scenario) -> dict[str, float]:
    """The scale and limits that a policy is trained for."""
    return {
        "metres_per_unit": scenario.scale.metres,
        "seconds_per_step": scenario.scale.seconds,
        "max_speed": scenario.motion.max_speed,
        "max_turn": scenario.motion.max_turn,
        "sensing_range": scenario.followers.attraction_radius,
    }


def load_policy(policy: str | Path | Policy | None, scenario: Scenario | None = None) -> Policy:
    """Read a policy's file, a shipped policy or "baseline"; `None` is the scenario's champion."""
    if isinstance(policy, Policy):
        return policy
    name = policy or (scenario or Scenario()).policy
    if str(name).lower() == "baseline":
        return BASELINE
    path = find_file(name, CONFIG / "policies", ".json", "policy")
    loaded = read_json(Policy, path, VERSION)
    for key, value in conditions(scenario).items() if scenario else ():
        trained = loaded.trained_for.get(key, value)
        if not math.isclose(trained, value, rel_tol=0.35):
            logging.getLogger("swarmlead").warning(
                f"policy {path.name} was trained for {key} {trained:g}; this scenario has {value:g}"
            )
    return loaded
