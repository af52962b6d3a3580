"""A swarm's motion as a GIF."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image

from swarmlead.errors import InputError
from swarmlead.files import atomic_path, check_writable
from swarmlead.plots.scene import Scene, bounds_of, draw_scene, frame_axes, legend_entries
from swarmlead.plots.style import new_figure
from swarmlead.workers import Progress

_MILLISECONDS, _LAST_MILLISECONDS = 70, 1500
_LONG_SIDE = 6.4  # inches


def spread_frames(frames: int, most: int = 150) -> list[int]:
    """Evenly spread frame numbers, from the first to the last."""
    return list(np.linspace(0, frames - 1, min(frames, most)).round().astype(int).tolist())


def check_animation_path(path: str | Path) -> None:
    """Refuse an animation's path before long work begins."""
    if Path(path).suffix.lower() != ".gif":
        raise InputError(f"cannot write {path}: an animation's name must end in .gif")
    check_writable(path)


def save_animation(
    path: str | Path,
    scenes: Sequence[Scene],
    *,
    y_down: bool = False,
    progress: Progress | None = None,
) -> None:
    """Write one picture for each scene, in a view that holds them all."""
    check_animation_path(path)
    bounds = bounds_of(scenes)
    extent = bounds[1] - bounds[0]
    width, height = _LONG_SIDE * extent / extent.max()
    figure = new_figure(max(width + 0.6, 5), height + 1.0)
    canvas, axes = FigureCanvasAgg(figure), figure.subplots()
    frame_axes(axes, bounds, y_down)
    if entries := legend_entries(scenes[-1]):
        figure.legend(handles=entries, loc="outside lower center", ncols=3, frameon=False)
    title = axes.set_title(" ", loc="left", fontsize=11, parse_math=False)
    canvas.draw()
    background = canvas.copy_from_bbox(figure.bbox)  # the axes are slow to draw, so draw them once
    pictures = []
    for scene in scenes:
        canvas.restore_region(background)
        title.set_text(scene.title)
        axes.draw_artist(title)
        for artist in draw_scene(axes, scene):
            axes.draw_artist(artist)
            artist.remove()
        picture = Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")
        pictures.append(picture.quantize(128, Image.Quantize.FASTOCTREE))
        if progress:
            progress(len(pictures), len(scenes))
    durations = [_MILLISECONDS] * (len(pictures) - 1) + [_LAST_MILLISECONDS]
    with atomic_path(path) as draft:
        pictures[0].save(
            draft, save_all=True, append_images=pictures[1:], duration=durations, loop=0
        )
