"""What the cluster observer saw: probabilities over time, snapshots and an animation."""

from collections.abc import Collection, Iterable
from pathlib import Path

import numpy as np

from swarmlead.observe.lineage import LONE
from swarmlead.observe.tracking import Tracking
from swarmlead.plots import style
from swarmlead.plots.animation import save_animation, spread_frames
from swarmlead.plots.scene import Scene, bounds_of, draw_scene, frame_axes, legend_entries
from swarmlead.workers import Progress

_COLOURS = style.PALETTE[:5]  # vermilion and yellow mark the leader and the likeliest hull
_OTHERS = "#444444"


def _colours(tracking: Tracking) -> dict[int, str]:
    return dict(zip(tracking.main_clusters(len(_COLOURS)), _COLOURS, strict=False))


def plot_probabilities(tracking: Tracking, path: str | Path, leaders: Collection[str] = ()) -> None:
    """Draw the main clusters' probabilities over time, and when the likeliest held a leader."""
    recording, figure = tracking.recording, style.new_figure(8, 4)
    axes, times = figure.subplots(), recording.times
    lone = tracking.history(LONE)
    rest, dot = 1 - lone, "o" if len(times) == 1 else ""
    for number, colour in _colours(tracking).items():
        history = tracking.history(number)
        alive = np.convolve(history > 0, [1, 1, 1])[1:-1] > 0  # with its rise from 0 and its fall
        shown = np.where(alive, history, np.nan)
        axes.plot(times, shown, color=colour, marker=dot, lw=1.6, label=f"cluster {number}")
        rest -= history
    for values, colour, label in ((rest, _OTHERS, "all others"), (lone, style.GREY, "noise")):
        if np.nanmax(values) > 1e-9:
            axes.plot(times, values, color=colour, marker=dot, lw=0.6, label=label, zorder=1)
    if leaders:
        named = np.isin(recording.ids, list(leaders))[recording.who] & tracking.likeliest
        held = np.bincount(recording.frame_of_samples()[named], minlength=len(times)) > 0
        label = "likeliest holds\na leader"
        axes.fill_between(times, 1.01, 1.04, held, color=style.LEADER, lw=0, label=label)
    unit = f" ({recording.time_unit})" if recording.time_unit else ""
    axes.set(xlabel=f"time{unit}", ylabel="probability of holding the leader", ylim=(-0.01, 1.04))
    axes.set_title(f"eps {tracking.eps:.4g}, min_points {tracking.min_points}", loc="left")
    axes.margins(x=0)
    figure.legend(loc="outside right center", frameon=False)
    style.save_figure(figure, path)


def _scenes(tracking: Tracking, most: int, leaders: Iterable[str]) -> list[Scene]:
    colours, known = _colours(tracking) | {LONE: style.GREY}, set(leaders)
    scenes, frames = [], tracking.frames
    for frame in frames[spread_frames(len(frames), most)]:
        found = tracking.at(frame)
        title = (
            f"t = {round(tracking.recording.times[frame], 3):.10g}: "
            f"names {len(found.likeliest):,} of {len(found.ids):,}, "
            f"p = {found.likeliest_probability:.2f}"
        )
        scenes.append(
            Scene(
                found.positions,
                title,
                [colours.get(number, _OTHERS) for number in found.cluster.tolist()],
                [row for row, name in enumerate(found.ids) if name in known],
                hulls=list(found.hulls().values()),
                likeliest=found.likeliest_hull(),
            )
        )
    return scenes


def plot_snapshots(tracking: Tracking, path: str | Path, leaders: Collection[str] = ()) -> None:
    """Draw six moments, each with the likeliest cluster's hull."""
    scenes = _scenes(tracking, 6, leaders)
    bounds = bounds_of(scenes)
    width, height = bounds[1] - bounds[0]
    columns = min(2 if width > 1.5 * height else 3, len(scenes))
    rows = -(-len(scenes) // columns)
    figure = style.new_figure(9, rows * (min(8.4 / columns * height / width, 4) + 0.4) + 0.6)
    panels = figure.subplots(rows, columns, sharex=True, sharey=True, squeeze=False).ravel()
    for axes, scene in zip(panels, scenes, strict=False):
        draw_scene(axes, scene)
        frame_axes(axes, bounds, tracking.recording.y_down)
        axes.set_title(scene.title, loc="left", fontsize=13 - columns)
    for axes in panels[len(scenes) :]:
        axes.remove()
    entries = legend_entries(scenes[-1])
    figure.legend(handles=entries, loc="outside lower center", ncols=2, frameon=False)
    style.save_figure(figure, path)


def animate_tracking(
    tracking: Tracking,
    path: str | Path,
    leaders: Collection[str] = (),
    progress: Progress | None = None,
) -> None:
    """Write a GIF of the clusters, with the likeliest highlighted."""
    scenes = _scenes(tracking, 150, leaders)
    save_animation(path, scenes, y_down=tracking.recording.y_down, progress=progress)
