"""The cost surface of a tuning, and its failure analysis."""

from pathlib import Path

import numpy as np
from matplotlib.ticker import MaxNLocator

from swarmlead.observe.failures import CROWDED, NOISY
from swarmlead.observe.tuning import Tuning
from swarmlead.plots import style


def plot_surface(tuning: Tuning, path: str | Path) -> None:
    """Draw every setting's accuracy, what naming so many would give blindly, and the gain."""
    grid, figure = tuning.grid, style.new_figure(8, 6.6)
    right, chance = (100 * tuning.outcomes[name].mean(axis=0) for name in ("right", "chance"))
    surfaces = {
        f"Accuracy over {tuning.searched.runs:,} runs (%): the paper's objective": right,
        "Mean size of the named cluster (agents)": tuning.outcomes["size"].mean(axis=0),
        "Accuracy above a blind pick of that size (points): the compact objective": right - chance,
    }
    counts = np.array(grid.min_points)
    across = np.append(grid.eps, grid.eps[-1] + grid.step) - grid.step / 2
    up = np.append(counts, counts[-1] + 1) - 0.5
    panels = figure.subplots(3, sharex=True)
    for axes, (title, surface) in zip(panels, surfaces.items(), strict=True):
        mesh = axes.pcolormesh(across, up, surface, cmap=style.SHADES, rasterized=True)
        figure.colorbar(mesh, ax=axes, pad=0.015, aspect=10)
        if tuning.tried:
            rows, columns = np.transpose(tuning.tried)
            tried = grid.eps[columns], counts[rows]
            axes.plot(*tried, "o", ms=4, mfc="white", mec="black", mew=0.6, label="particles")
        chosen = tuning.eps, tuning.min_points
        label = f"chosen: eps {tuning.eps:.4g}, min_points {tuning.min_points}"
        axes.plot(*chosen, "*", ms=15, mfc=style.LEADER, mec="white", label=label, clip_on=False)
        axes.set_title(title, loc="left", fontsize=11)
        axes.set_ylabel("min_points")
        axes.yaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
    panels[-1].set_xlabel("eps")
    entries = panels[0].get_legend_handles_labels()
    figure.legend(*entries, loc="outside lower center", ncols=2, frameon=False)
    style.save_figure(figure, path)


def plot_failures(tuning: Tuning, path: str | Path) -> None:
    """Draw how right and wrong runs began, with the paper's thresholds."""
    failures, figure = tuning.failures, style.new_figure(8, 3.4)
    starts = (
        (failures.noise, NOISY, "noise points in the first frame (% of agents)"),
        (failures.largest, CROWDED, "largest cluster in the first frame (% of agents)"),
    )
    groups = (
        (failures.right, "right", style.BLUE, "-"),
        (~failures.right, "wrong", style.ORANGE, "--"),
    )
    panels = figure.subplots(1, 2, sharey=True)
    for axes, (values, threshold, name) in zip(panels, starts, strict=True):
        edges = np.unique(np.concatenate([[0, threshold], values]))
        for runs, verdict, colour, dashes in groups:
            if runs.any():
                above = (
                    100 - 100 * np.searchsorted(np.sort(values[runs]), edges, "right") / runs.sum()
                )
                label = f"{verdict} ({runs.sum():,} runs)"
                axes.step(edges, above, dashes, where="post", color=colour, lw=2, label=label)
        axes.axvline(threshold, color=style.GREY, lw=1, label="the paper's threshold")
        axes.set(xlabel=name, ylim=(-2, 102))
    panels[0].set_ylabel("runs that began with more (%)")
    entries = panels[0].get_legend_handles_labels()
    figure.legend(*entries, loc="outside lower center", ncols=3, frameon=False)
    figure.suptitle(f"eps {tuning.eps:.4g}, min_points {tuning.min_points}", fontsize=11)
    style.save_figure(figure, path)
