"""Steer a swarm with learned leaders, and name the leaders of any swarm.

Names are imported when first used, so a robot loads no plotting or file libraries.
"""

import importlib
from typing import Any

_HOMES = {
    "InputError": "errors",
    "Scenario": "scenario",
    "load_scenario": "scenario",
    "FollowerRule": "swarm.rules",
    "Policy": "lead.policy",
    "load_policy": "lead.policy",
    "simulate": "lead.rally",
    "evaluate": "lead.rally",
    "train": "lead.training",
    "run_study": "lead.study",
    "simulate_flock": "swarm.flock",
    "ClusterObserver": "observe.clusters",
    "Hint": "observe.hints",
    "track": "observe.tracking",
    "tune_recordings": "observe.tuning",
    "tune_flock": "flock_study",
    "identify": "observe.naming.identify",
    "LiveNamer": "observe.naming.live",
    "Recording": "recordings.recording",
    "load_recording": "recordings.load",
    "write_tidy": "recordings.tidy",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'swarmlead' has no attribute '{name}'")
    return getattr(importlib.import_module(f"swarmlead.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
