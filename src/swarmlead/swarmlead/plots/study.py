"""A study's figures."""

from itertools import groupby, zip_longest
from pathlib import Path

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from swarmlead.lead.study import Study, pooled
from swarmlead.lead.study_tables import Row, cell_rows
from swarmlead.plots import style
from swarmlead.plots.learning import frame_curves

_NAMES = {"baseline": "baseline", "ga": "the paper's evolution", "cma": "CMA-ES"}
_COLOURS = {"baseline": style.GREY, "ga": style.ORANGE, "cma": style.BLUE}
_MARKS = ("o-", "s--", "^:", "d-.")
_BIN, _LAST_BIN = 10, 400


def plot_study(study: Study, folder: str | Path) -> None:
    """Write percent_reached.png, errors.png, leaders.png and training.png."""
    rows = cell_rows(study)
    reached, leaders = style.new_figure(8, 4.2), style.new_figure(10, 4.2)
    _against_share(reached.subplots(), rows, "percent_reached", "followers at the goal (%)")
    speed, convergence = leaders.subplots(1, 2)
    _against_share(speed, rows, "leader_speed", "mean leader speed (units a step)")
    _against_share(convergence, rows, "generations_to_converge", "generations to converge")
    for figure in (reached, leaders):
        entries = figure.axes[0].get_legend_handles_labels()
        figure.legend(*entries, loc="outside lower center", ncols=3, frameon=False)
    figures = {"percent_reached": reached, "leaders": leaders, "errors": _histograms(study)}
    if any(result.curve for result in study.results):
        figures["training"] = _curves(study)
    for name, figure in figures.items():
        style.save_figure(figure, Path(folder) / f"{name}.png")


def _against_share(axes: Axes, rows: list[Row], key: str, label: str) -> None:
    sizes = sorted({row["agents"] for row in rows})
    for (model, agents), group in groupby(rows, lambda row: (row["model"], row["agents"])):
        line = sorted(group, key=lambda row: row["share"])
        axes.errorbar(
            [row["share"] for row in line],
            [row[key] for row in line],
            [row["standard_error"] for row in line] if key == "percent_reached" else None,
            fmt=_MARKS[sizes.index(agents) % len(_MARKS)],
            color=_COLOURS[model],
            mfc="none",
            label=f"{_NAMES[model]}, {agents} agents",
        )
    axes.set(xlabel="leaders (% of the swarm)", ylabel=label)
    axes.set_xticks(sorted({round(row["share"], 1) for row in rows}))
    axes.grid(alpha=0.25)


def _histograms(study: Study) -> Figure:
    cells = study.cells()
    counts: dict[int, list[int]] = {}
    for agents, leaders in sorted({cell[1:] for cell in cells}):
        counts.setdefault(agents, []).append(leaders)
    columns = max(map(len, counts.values()))
    figure = style.new_figure(max(2 * columns, 7), 1 + 2.2 * len(counts))
    grid = figure.subplots(len(counts), columns, sharex=True, sharey=True, squeeze=False)
    for (model, agents, leaders), repeats in cells.items():
        errors = np.minimum(pooled(repeats).errors, _LAST_BIN)
        found, edges = np.histogram(errors, np.arange(0, _LAST_BIN + 2 * _BIN, _BIN))
        axes = grid[list(counts).index(agents), counts[agents].index(leaders)]
        shares, colour = 100 * found / len(errors), _COLOURS[model]
        axes.stairs(
            shares, edges, fill=True, fc=(colour, 0.35), ec=colour, lw=1, label=_NAMES[model]
        )
        axes.set_title(f"{leaders} of {agents} lead", fontsize=10)
    grid[0, 0].set_xticks(
        [0, _LAST_BIN / 2, _LAST_BIN], ["0", f"{_LAST_BIN // 2}", f"{_LAST_BIN}+"]
    )
    figure.supxlabel("error E", fontsize=11)
    figure.supylabel("trials (%)", fontsize=11)
    entries = grid[0, 0].get_legend_handles_labels()
    figure.legend(*entries, loc="outside upper center", ncols=3, frameon=False)
    return figure


def _curves(study: Study) -> Figure:
    cells = {cell: repeats for cell, repeats in study.cells().items() if repeats[0].curve}
    models, sizes = (list(dict.fromkeys(cell[place] for cell in cells)) for place in (0, 1))
    most = max(leaders / agents for _, agents, leaders in cells)
    figure = style.new_figure(5 * len(sizes), 3.2 * len(models))
    grid = figure.subplots(len(models), len(sizes), sharey=True, squeeze=False)
    for (model, agents, leaders), repeats in cells.items():
        curves = list(zip_longest(*(each.curve for each in repeats), fillvalue=np.nan))
        axes = grid[models.index(model), sizes.index(agents)]
        axes.plot(
            np.arange(1, len(curves) + 1),
            np.nanmedian(curves, axis=1),
            color=colormaps[style.SHADES](0.9 * leaders / agents / most),
            label=f"{100 * leaders / agents:.3g}%",
        )
        axes.set_title(f"{_NAMES[model]}, {agents} agents", fontsize=11)
        frame_curves(axes)
    grid[0, -1].legend(title="leaders", ncols=2, frameon=False)
    return figure
