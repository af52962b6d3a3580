"""A whole run in one picture: where the swarm went, who led it, and whom an observer named."""

import dataclasses
from collections.abc import Sequence

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from swarmlead.plots import style
from swarmlead.plots.scene import Scene, bounds_of, draw_scene, frame_axes, legend_entries

_MOST_PATHS = 100
_WIDTH, _TALLEST = 8.0, 5.6  # inches


def plot_journey(
    paths: np.ndarray, end: Scene, named: Sequence[int], room: Sequence[float] | None = None
) -> Figure:
    """`paths` is (frame, agent, x y) in metres, and `named` holds rows. A room is centred on 0."""
    corners = [np.outer([-0.5, 0.5], room)] if room else []
    everywhere = np.concatenate([paths.reshape(-1, 2), *corners])
    bounds = bounds_of([dataclasses.replace(end, positions=everywhere)])
    width, height = bounds[1] - bounds[0]
    figure = style.new_figure(_WIDTH, min(_WIDTH * height / width, _TALLEST) + 1.3)
    axes = figure.subplots()
    frame_axes(axes, bounds)
    axes.set(xlabel="x (m)", ylabel="y (m)")
    figure.suptitle(end.title, fontsize=11, parse_math=False)
    if room:
        axes.add_patch(Rectangle(corners[0][0], room[0], room[1], fill=False, ec=style.GREY, lw=2))
    by_agent, leaders = paths.swapaxes(0, 1), np.asarray(end.leaders, int)
    followers = np.delete(by_agent, leaders, axis=0)[:_MOST_PATHS]
    faintness = float(np.clip(5 / len(followers), 0.08, 0.5))
    axes.add_collection(LineCollection(list(followers), color=style.SKY, alpha=faintness, lw=0.7))
    axes.add_collection(LineCollection(list(by_agent[leaders]), color=style.LEADER, lw=0.9))
    marks = axes.plot(*paths[0].T, ".", ms=4, color="#555555", label="start")
    draw_scene(axes, end)
    marks += axes.plot([], [], "o", ms=5, color=style.FOLLOWER, label="follower")
    if len(named):
        x, y = end.positions[list(named)].T
        label = "named by observer"
        marks += axes.plot(x, y, "o", ms=21, mfc="none", mec="k", mew=1.3, zorder=5, label=label)
    entries = [*marks, *legend_entries(end)]
    figure.legend(handles=entries, loc="outside lower center", ncols=len(entries), frameon=False)
    return figure
