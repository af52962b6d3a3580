"""A rally as an animation."""

from pathlib import Path

import numpy as np

from swarmlead.lead.episode import share_within
from swarmlead.lead.rally import Run
from swarmlead.plots.animation import save_animation, spread_frames
from swarmlead.plots.scene import Scene
from swarmlead.workers import Progress

_FRAMES_AFTER_ARRIVAL = 20


def animate_rally(run: Run, path: str | Path, progress: Progress | None = None) -> None:
    """Write a GIF. Most of its frames show the journey, as little happens after it."""
    radius, last = run.scenario.goal_radius, len(run.poses) - 1
    followers = np.setdiff1d(np.arange(run.scenario.agents), run.leaders)

    def reached(step: int) -> float:
        return share_within(run.poses[step, followers], run.goal, radius)

    arrival = next((step for step in spread_frames(last + 1, 500) if reached(step) >= 90), last)
    journey = min(last, max(arrival * 3 // 2, 150))
    rest = [journey + step for step in spread_frames(last - journey + 1, _FRAMES_AFTER_ARRIVAL)]
    scenes = [
        Scene(
            run.poses[step, :, :2],
            f"step {step:,}: {reached(step):.0f}% of followers at the goal",
            leaders=run.leaders,
            goal=(run.goal[0], run.goal[1], radius),
        )
        for step in spread_frames(journey + 1) + rest[1:]
    ]
    save_animation(path, scenes, progress=progress)
