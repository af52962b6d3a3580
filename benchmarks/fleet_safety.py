"""Stand-in TurtleBots: trials in a row, the time to stand after a fault, and odometry's reach."""

import argparse
import random
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.measure import table
from swarmlead.errors import InputError
from swarmlead_ros.fleet.roster import Roster, load_roster

sys.path.append(str(Path(__file__).parents[1] / "test"))
from stand_in_lab import MIXED, stand_in_lab
from stand_in_rehearsal import Rehearsal

_FULL_SPEED = 0.19


@contextmanager
def _launched(roster: Roster, seed: int) -> Iterator[Any]:
    with tempfile.TemporaryDirectory() as folder, stand_in_lab(roster, Path(folder), seed) as lab:
        lab.launch()
        lab.wait(lambda: lab.status and not lab.status["unhealthy"])
        yield lab


def trials(repeats: int, seed: int) -> Iterator[list[object]]:
    """Scored on the stand-ins' true poses."""
    for name, roster in (("lab", load_roster("lab")), ("mixed", MIXED)):
        with _launched(roster, seed) as lab:
            for _ in range(repeats):
                scores = lab.trial()
                ending = scores["outcome"], scores["seconds"]
                yield [name, *ending, float(lab.percent_at_goal()), lab.closest_gap]


def faults(repeats: int, seed: int) -> Iterator[list[object]]:
    draw = random.Random(seed)
    with _launched(MIXED, seed) as lab:
        for fault, (rows, *_) in lab.faults().items():
            times = []
            for _ in range(repeats):
                lab.set_off()
                lab.pause(0.4 + 0.1 * draw.random())  # up to speed, at any phase of the timers
                with lab.standing_after(fault, _FULL_SPEED) as seconds:
                    times.append(seconds)
                lab.probe.wait_until_spinning("fleet_bridge")
            models = ", ".join(sorted({MIXED.robots[row].model for row in rows}))
            yield [fault, models, float(np.median(times)), float(max(times))]


def odometry(repeats: int, seed: int) -> Iterator[list[object]]:
    """The lab's fleet crosses its room and comes back, without being anchored in between."""
    roster, legs = load_roster("lab"), {"there": [], "and back": []}
    for each in range(seed, seed + repeats):
        fleet = Rehearsal(roster, each, sloppiness=1.0)
        for results in legs.values():
            try:
                arrived = fleet.arm().finish()["outcome"] == "arrived"
            except InputError:
                break
            supervisor = fleet.supervisor
            errors = np.linalg.norm((supervisor.poses - fleet.truth)[:, :2], axis=1)
            allowed = max(tracker.allowance(fleet.now) for tracker in supervisor.trackers)
            driven = max(body.driven for body in fleet.bodies)
            results.append((arrived, driven, errors.max(), allowed, fleet.closest_gap))
            fleet.trial.move_goal(-fleet.trial.goal)
    for leg, results in legs.items():
        arrivals, *most, gaps = np.array(results).T
        yield [leg, f"{arrivals.sum():.0f} of {repeats}", *map(max, most), min(gaps)]


PARTS = {
    "trials": (trials, 2, ["roster", "outcome", "seconds", "PR", "least gap so far, m"]),
    "faults": (faults, 5, ["fault", "robots", "seconds to stand: median", "most"]),
    "odometry": (
        odometry,
        10,
        ["leg", "arrived", "most, m: driven", "error", "allowed for", "least gap, m"],
    ),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=PARTS)
    parser.add_argument("--repeats", type=int)
    parser.add_argument("--seed", type=int, default=100)
    given = parser.parse_args()
    rows, repeats, header = PARTS[given.part]
    table(given.part.title(), header, rows(given.repeats or repeats, given.seed))


if __name__ == "__main__":
    main()
