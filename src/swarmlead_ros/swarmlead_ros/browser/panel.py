"""The page's words and numbers, as plain data. Robots are given by their rows in the picture."""

import math
from typing import Any

from swarmlead_ros.browser.controls import Controls
from swarmlead_ros.scene import RANKED, STALE_SECONDS, Scene, cluster_scale
from swarmlead_ros.wire import SECOND

_OBSERVER_LAG = 3.0  # seconds behind the newest frame at which its answers count as stale
_OUTCOMES = {
    "running": ("Running", "good"),
    "arrived": ("Arrived", "good"),
    "timeout": ("Out of time", "idle"),
    "stopped": ("Stopped", "bad"),
}


def panel_of(scene: Scene, controls: Controls, colours: dict[str, str]) -> dict[str, Any]:
    names, fleet, truth = scene.robot_names(), scene.fleet, scene.truth
    rows = {name: row for row, name in enumerate(names)}
    paused = bool(controls.simulator and controls.simulator["paused"])
    stale = scene.age() > STALE_SECONDS and not paused
    bridge_lost = fleet is not None and scene.age("fleet") > STALE_SECONDS
    observer_lost = not scene.age("clusters") - scene.age() < _OBSERVER_LAG
    ranking = [rows[rank.name] for rank in scene.leaders.ranking if rank.name in rows]
    likeliest = scene.likeliest_cluster()
    return {
        "state": _state(scene, paused, stale, bridge_lost),
        "stale": {"swarm": stale, "bridge": bridge_lost, "observer": stale or observer_lost},
        "seconds": (scene.state.stamp - scene.first_stamp) / SECOND,
        "names": names,
        "fleet": fleet and vars(fleet),
        "simulator": controls.simulator,
        "notice": controls.notice,
        "ranking": ranking[: max(RANKED, len(scene.leaders.named))],
        "reason": "The observer is not answering." if observer_lost else _reason(scene),
        "named": [rows[name] for name in scene.leaders.named if name in rows],
        "colours": {rows[name]: colour for name, colour in colours.items() if name in rows},
        "hints": {rows[mark.name]: mark.leads for mark in scene.hints if mark.name in rows},
        "troubles": list(scene.troubles().items()),
        "truth": None if truth is None else [rows[name] for name in truth if name in rows],
        "cluster": {
            "members": len(likeliest),
            "probability": float(likeliest.sum()),
            "top": float(cluster_scale(scene.clusters.rows["probability"])),
        },
    }


def _state(scene: Scene, paused: bool, stale: bool, bridge_lost: bool) -> tuple[str, str]:
    """A word for the whole, and its tone."""
    if math.isinf(scene.age()):
        return "Waiting for robots", "idle"
    if stale:
        return f"No data for {scene.age():.0f} s", "bad"
    if bridge_lost:
        return "No fleet bridge", "bad"
    outcome = scene.fleet and scene.fleet.outcome
    if paused and outcome != "stopped":
        return "Paused", "idle"
    if not scene.fleet:
        return "Watching", "good"
    return _OUTCOMES.get(str(outcome), ("Not started", "idle"))


def _reason(scene: Scene) -> str:
    leaders = scene.leaders
    if not leaders.ranking:
        return f"Cannot tell ({leaders.reason})." if leaders.reason else "Cannot tell yet."
    return "" if leaders.named else "Nobody is named."
