"""One moment of a swarm, seen from above."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.lines import Line2D
from matplotlib.patches import Circle

from swarmlead.plots import style


@dataclass(frozen=True, eq=False)
class Scene:
    """Agents and what to mark among them."""

    positions: np.ndarray  # (agent, x y)
    title: str = ""
    colours: Sequence[str] | str = style.FOLLOWER
    leaders: Sequence[int] | np.ndarray = ()  # rows, drawn as stars
    goal: tuple[float, float, float] | None = None  # x, y and radius
    hulls: Sequence[np.ndarray] = ()
    likeliest: np.ndarray | None = None  # a hull to highlight


def bounds_of(scenes: Sequence[Scene]) -> np.ndarray:
    """The lower and upper corner of a view that holds every scene, and is not a sliver."""
    points = [scene.positions for scene in scenes]
    for x, y, radius in {scene.goal for scene in scenes if scene.goal}:
        points.append(np.array([[x - radius, y - radius], [x + radius, y + radius]]))
    every = np.concatenate(points)
    low, high = np.nanmin(every, axis=0), np.nanmax(every, axis=0)
    longest = (high - low).max() or 1.0
    half = np.maximum(high - low, longest / 3) / 2 + 0.03 * longest
    return np.array([(low + high) / 2 - half, (low + high) / 2 + half])


def frame_axes(axes: Axes, bounds: np.ndarray, y_down: bool = False) -> None:
    axes.set(xlim=bounds[:, 0], ylim=bounds[:: -1 if y_down else 1, 1], aspect="equal")
    axes.tick_params(labelsize=9)


def draw_scene(axes: Axes, scene: Scene) -> list[Artist]:
    """Draw all but the title, and return what was drawn from back to front."""
    drawn: list[Artist] = []
    if scene.goal:
        disc = Circle(scene.goal[:2], scene.goal[2], fc=(style.GOAL, 0.12), ec=style.GOAL)
        drawn.append(axes.add_patch(disc))
    hulls = PolyCollection(list(scene.hulls), fc=(style.GREY, 0.12), ec=style.GREY, lw=0.8)
    drawn.append(axes.add_collection(hulls, autolim=False))
    if scene.likeliest is not None and len(scene.likeliest):
        drawn += axes.fill(*scene.likeliest.T, fc=(style.YELLOW, 0.35), ec="black", lw=1.6)
        if len(scene.likeliest) == 1:
            drawn += axes.plot(*scene.likeliest.T, "o", ms=12, mfc="none", mec="black", mew=1.6)
    x, y = scene.positions.T
    size = float(np.clip(2500 / max(len(scene.positions), 1), 2, 22))
    drawn.append(axes.scatter(x, y, size, scene.colours, lw=0, zorder=3))
    leaders = scene.positions[np.asarray(scene.leaders, int)]
    drawn += axes.plot(*leaders.T, "*", ms=15, mfc=style.LEADER, mec="black", mew=0.8, zorder=4)
    return drawn


def legend_entries(scene: Scene) -> list[Line2D]:
    """A key to the marks that the scene uses."""
    marks = [
        (len(scene.leaders), "leader", "*", style.LEADER, "black"),
        (scene.goal, "goal", "o", (style.GOAL, 0.12), style.GOAL),
        (scene.likeliest is not None, "likeliest cluster", "s", (style.YELLOW, 0.35), "black"),
    ]
    return [
        Line2D([], [], ls="", label=label, marker=marker, ms=12, mfc=face, mec=edge)
        for used, label, marker, face, edge in marks
        if used
    ]
