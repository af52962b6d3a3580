"""A run of the flock as an animation."""

from pathlib import Path

from swarmlead.plots.animation import save_animation, spread_frames
from swarmlead.plots.scene import Scene
from swarmlead.swarm.flock import FlockRun
from swarmlead.workers import Progress


def animate_flock(run: FlockRun, path: str | Path, progress: Progress | None = None) -> None:
    """Write a GIF in which the leaders are marked."""
    scenes = [
        Scene(run.poses[step, :, :2], f"step {step:,}", leaders=run.leaders)
        for step in spread_frames(len(run.poses))
    ]
    save_animation(path, scenes, progress=progress)
