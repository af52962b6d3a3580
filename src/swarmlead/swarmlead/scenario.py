"""A scenario: who is in the swarm, how they move and where they go.

Lengths are in units (u) and times in steps; `scale` turns them into metres and seconds.
"""

import dataclasses
import math
from dataclasses import MISSING, dataclass, field
from pathlib import Path
from typing import Any, Literal

from swarmlead.errors import InputError
from swarmlead.files import CONFIG, find_file
from swarmlead.settings import Settings, bounded, build, choose, read_settings
from swarmlead.swarm.flock_settings import FlockSettings
from swarmlead.swarm.rules import FollowerRule, find_rule

VERSION = 1
MAX_AGENTS = 1_000_000
MAX_STEPS = 10_000_000
MAX_DELAY = 50
_FAR = 1e5  # float32 positions still resolve a hundredth of a unit here


@dataclass(frozen=True)
class Scale(Settings):
    metres: float = bounded(0.01, 1e-6, 1e3)
    seconds: float = bounded(0.1, 1e-3, 60)


@dataclass(frozen=True)
class Start(Settings):
    distance: float = bounded(400.0, 0, _FAR)
    spread: float = bounded(math.sqrt(50), 0, _FAR)


@dataclass(frozen=True)
class Motion(Settings):
    max_speed: float = bounded(2.0, 1e-4, 1e3)
    max_turn: float = bounded(0.165, 1e-4, math.pi)
    wheel_speed: float | None = bounded(None, 1e-4, 1e3)
    wheel_track: float = bounded(0.0, 0, 1e3)


@dataclass(frozen=True)
class Followers(Settings):
    rule: Any = "zonal"  # a name or, from Python, a FollowerRule
    repulsion_radius: float = bounded(20.0, 0, _FAR)
    orientation_radius: float = bounded(30.0, 0, _FAR)
    attraction_radius: float = bounded(50.0, 1e-3, _FAR)
    repulsion_weight: float = bounded(1.0, 0, 1e6)
    orientation_weight: float = bounded(0.2, 0, 1e6)
    attraction_weight: float = bounded(4.0, 0, 1e6)
    speed_variation: float = bounded(0.0, 0, 1)

    def __post_init__(self) -> None:
        super().__post_init__()
        find_rule(self.rule)
        if not self.repulsion_radius <= self.orientation_radius <= self.attraction_radius:
            raise InputError(
                f"repulsion_radius ({self.repulsion_radius:g}), orientation_radius "
                f"({self.orientation_radius:g}) and attraction_radius "
                f"({self.attraction_radius:g}) must rise in that order"
            )


@dataclass(frozen=True)
class Sensing(Settings):
    noise: float = bounded(0.0, 0, _FAR)
    delay: int = bounded(0, 0, MAX_DELAY)


@dataclass(frozen=True)
class Arena(Settings):
    """A room centred on the origin."""

    width: float = bounded(MISSING, 1e-3, _FAR)
    height: float = bounded(MISSING, 1e-3, _FAR)


@dataclass(frozen=True)
class Safety(Settings):
    clearance: float = bounded(26.0, 1e-3, 1e4)  # between centres; half of it to a wall


@dataclass(frozen=True)
class Variation(Settings):
    """What batch runs draw anew for each episode."""

    agents: tuple[int, int] | None = None
    leaders: tuple[int, int] | None = None
    constants: float = bounded(0.0, 0, 0.9)
    noise: float = bounded(0.0, 0, _FAR)
    delay: int = bounded(0, 0, MAX_DELAY)
    dropout: float = bounded(0.0, 0, 1)
    dropout_at: float = bounded(0.5, 0, 1)

    def __post_init__(self) -> None:
        super().__post_init__()
        for name, span, least in (("agents", self.agents, 2), ("leaders", self.leaders, 1)):
            if span and not least <= span[0] <= span[1] <= MAX_AGENTS:
                raise InputError(
                    f"{name} is {list(span)}, but must be [fewest, most] "
                    f"within {least} to {MAX_AGENTS:,}"
                )


@dataclass(frozen=True)
class Scenario(Settings):
    model: Literal["rally", "flock"] = "rally"
    agents: int = bounded(50, 2, MAX_AGENTS)
    leaders: int = bounded(2, 0, MAX_AGENTS)
    steps: int = bounded(20_000, 1, MAX_STEPS)
    goal_radius: float = bounded(150.0, 1e-3, _FAR)
    policy: str = "rally"
    scale: Scale = field(default_factory=Scale)
    start: Start = field(default_factory=Start)
    motion: Motion = field(default_factory=Motion)
    followers: Followers = field(default_factory=Followers)
    sensing: Sensing = field(default_factory=Sensing)
    arena: Arena | None = None
    safety: Safety | None = None
    variation: Variation = field(default_factory=Variation)
    flock: FlockSettings = field(default_factory=FlockSettings)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.leaders >= self.agents:
            raise InputError(
                f"leaders is {self.leaders}, but must be fewer than agents ({self.agents})"
            )
        if self.arena and not self.safety:  # the filter is what keeps robots inside
            object.__setattr__(self, "safety", Safety())

    def changed(self, **changes: Any) -> "Scenario":
        """Return a copy with `changes`, of which a dict changes part of a section.

        `None` changes nothing, and `spread` and `rule` stand for `start.spread` and
        `followers.rule`. A number of agents or leaders ends its variation.
        """
        values = dict(vars(self))
        for key, value in changes.items():
            if value is None:
                continue
            if key in _SHORTHANDS:
                key, value = _SHORTHANDS[key], {key: value}
            key = choose(key, values, "key")
            if isinstance(value, dict) and dataclasses.is_dataclass(values[key]):
                section = vars(values[key])
                given = {choose(k, section, f"key in {key}:"): v for k, v in value.items()}
                value = section | {k: v for k, v in given.items() if v is not None}
            values[key] = value
            if key in ("agents", "leaders") and changes.get("variation") is None:
                values["variation"] = dataclasses.replace(values["variation"], **{key: None})
        return build(Scenario, values)

    @property
    def follower_rule(self) -> FollowerRule:
        return find_rule(self.followers.rule)

    def describe(self) -> dict[str, Any]:
        """The settings of a rally as plain data."""
        followers = dataclasses.replace(self.followers, rule="zonal")
        data = dataclasses.asdict(dataclasses.replace(self, followers=followers))
        data["followers"]["rule"] = self.follower_rule.name
        return {key: value for key, value in data.items() if key not in ("flock", "policy")}


_SHORTHANDS = {"spread": "start", "rule": "followers"}


def load_scenario(scenario: str | Path | Scenario = "rally", **changes: Any) -> Scenario:
    """Read a shipped scenario or a YAML file, and apply `Scenario.changed` to it."""
    if not isinstance(scenario, Scenario):
        path = find_file(scenario, CONFIG, ".yaml", "scenario")
        scenario = read_settings(Scenario, path, VERSION)
        beside = path.parent / scenario.policy
        if beside.is_file():
            scenario = dataclasses.replace(scenario, policy=str(beside.resolve()))
    return scenario.changed(**changes)
