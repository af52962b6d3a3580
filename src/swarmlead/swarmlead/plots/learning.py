"""How a policy's training went."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter

from swarmlead.errors import InputError
from swarmlead.lead.policy import Policy
from swarmlead.plots import style


def plot_learning_curve(policy: Policy, path: str | Path) -> None:
    """Draw the least and the median error of each generation's candidates."""
    if not policy.training.get("curve"):
        raise InputError("this policy holds no learning curve")
    least, median = np.transpose(policy.training["curve"])
    generations, figure = np.arange(1, len(least) + 1), style.new_figure(7, 4)
    axes = figure.subplots()
    axes.plot(generations, median, ".-", color=style.GREY, ms=3, label="median candidate")
    axes.plot(generations, least, ".-", color=style.BLUE, ms=3, label="best candidate")
    frame_curves(axes)
    axes.legend(frameon=False)
    style.save_figure(figure, path)


def frame_curves(axes: Axes) -> None:
    """Label and scale axes that show errors by generation."""
    axes.set(xlabel="generation", ylabel="error E in training", yscale="log")
    axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True))
    axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.yaxis.set_major_formatter("{x:g}")
    axes.yaxis.set_minor_formatter(NullFormatter())
    axes.grid(alpha=0.25)
