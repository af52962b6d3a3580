"""What every figure shares: colours for the colour-blind, and safe saving."""

from pathlib import Path

from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.figure import Figure

from swarmlead.errors import InputError
from swarmlead.files import atomic_path, check_writable

# Okabe and Ito's palette.
BLUE, ORANGE, GREEN, PINK = "#0072B2", "#E69F00", "#009E73", "#CC79A7"
SKY, VERMILION, YELLOW, GREY = "#56B4E9", "#D55E00", "#F0E442", "#999999"
PALETTE = (BLUE, ORANGE, GREEN, PINK, SKY, VERMILION, "#000000", YELLOW)
FOLLOWER, LEADER, GOAL = BLUE, VERMILION, GREEN
SHADES = "viridis"


def new_figure(width: float = 8.0, height: float = 4.5) -> Figure:
    """A figure, in inches, that needs no display and leaves pyplot's state alone."""
    return Figure((width, height), dpi=110, layout="constrained")


def check_figure_path(path: str | Path) -> None:
    """Refuse a picture's path before long work begins."""
    if Path(path).suffix.lower()[1:] not in set(FigureCanvasBase.get_supported_filetypes()) - {
        "pgf"
    }:
        raise InputError(f"cannot write {path}: a figure's name must end in .png, .pdf or .svg")
    check_writable(path)


def save_figure(figure: Figure, path: str | Path) -> None:
    """Write a figure atomically, in the format that its name ends in."""
    check_figure_path(path)
    with atomic_path(path) as draft:
        figure.savefig(draft)
