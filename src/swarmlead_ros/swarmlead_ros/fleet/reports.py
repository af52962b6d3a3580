"""What the bridge tells people: its status, diagnostics, and each trial's scores."""

import json
from collections.abc import Mapping, Sequence
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from swarmlead.files import write_text
from swarmlead_ros.fleet.roster import MAX_ROBOTS, half_arena
from swarmlead_ros.fleet.trial import Trial

SCORES_VERSION = 1


def status_of(trial: Trial, names: Sequence[str], troubles: Mapping[int, str]) -> dict[str, Any]:
    """It never says who leads."""
    unhealthy = {names[robot]: cause for robot, cause in islice(troubles.items(), MAX_ROBOTS)}
    arena = trial.scenario.arena and (2 * half_arena(trial.scenario)).tolist()
    fleet = {"arena": arena, "robots": len(names), "unhealthy": unhealthy}
    return {"armed": trial.armed, **trial.scores(), **fleet}


def write_scores(
    folder: Path,
    trial: Trial,
    names: Sequence[str],
    poses: NDArray[np.float64],
    faults: Mapping[str, set[str]],
) -> Path:
    """Write a finished trial to a new file, named after the time."""
    ended = datetime.now().astimezone()
    document = {
        "version": SCORES_VERSION,
        "ended": ended.isoformat(timespec="seconds"),
        **trial.scores(),
        "leaders": [names[robot] for robot in trial.leaders],
        "faults": {name: sorted(causes) for name, causes in faults.items()},
        "poses": {
            name: pose.round(4).tolist() if np.isfinite(pose).all() else None
            for name, pose in zip(names, poses, strict=True)
        },
        "scenario": trial.scenario.describe(),
    }
    path = folder / f"trial-{ended:%Y%m%d-%H%M%S-%f}.json"
    write_text(path, json.dumps(document, indent=1))
    return path
