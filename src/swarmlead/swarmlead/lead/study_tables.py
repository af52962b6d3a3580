"""A study's figures and tests as tables."""

import math
import warnings
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
from scipy.stats import ttest_ind

from swarmlead.files import write_text
from swarmlead.lead.study import Result, Study, pooled
from swarmlead.recordings.spreadsheet import write_csv

Row = dict[str, Any]
_CONVERGED = 1.5  # times a run's lowest error


def cell_rows(study: Study) -> list[Row]:
    """The scores of each model, size and leader count, over the trials of all repeats."""
    rows = []
    for (model, agents, leaders), repeats in study.cells().items():
        cell = {"model": model, "agents": agents, "leaders": leaders}
        scores = pooled(repeats).summary()
        del scores["closest_approach"]
        converged = float(np.mean([_generations_to_converge(each) for each in repeats]))
        rows.append(
            cell
            | {"share": 100 * leaders / agents, "repeats": len(repeats)}
            | scores
            | {"generations_to_converge": converged}
        )
    return rows


def _generations_to_converge(result: Result) -> float:
    curve = np.array(result.curve)
    return 1 + int(np.argmax(curve <= _CONVERGED * curve.min())) if len(curve) else math.nan


def t_test_rows(study: Study) -> list[Row]:
    """Welch's t-test of percent reached, between models in a cell and between sizes at a share."""
    reached = {cell: pooled(repeats).reached for cell, repeats in study.cells().items()}
    rows = []
    for one, other in combinations(reached, 2):
        same_share = one[2] * other[1] == other[2] * one[1]
        if not same_share or (one[0] != other[0] and one[1] != other[1]):
            continue
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about cells in which every trial ends alike
            test = ttest_ind(reached[one], reached[other], equal_var=False)
        rows.append(
            {
                "between": "sizes" if one[0] == other[0] else "models",
                "share": 100 * one[2] / one[1],
                "first": f"{one[0]}, {one[1]} agents",
                "second": f"{other[0]}, {other[1]} agents",
                "difference": float(reached[one].mean() - reached[other].mean()),
                "t": float(test.statistic),
                "degrees_of_freedom": float(test.df),
                "p": float(test.pvalue),
            }
        )
    return rows


def markdown_tables(study: Study) -> str:
    """The paper's two tables, with a column for each leader share."""
    rows = cell_rows(study)
    shares = sorted({row["share"] for row in rows})
    lines = []
    for title, form in [
        ("Percent reached: mean (standard error)", "{percent_reached:.1f} ({standard_error:.1f})"),
        ("Error E: median (range)", "{median_error:.0f} ({min_error:.0f}-{max_error:.0f})"),
    ]:
        table: dict[str, dict[float, str]] = {}
        for row in rows:
            name = "{model}, {agents} agents".format(**row)
            table.setdefault(name, dict.fromkeys(shares, ""))[row["share"]] = form.format(**row)
        lines += [f"{title}\n", _line("leaders", *(f"{share:.3g}%" for share in shares))]
        lines += ["|---" * (len(shares) + 1) + "|"]
        lines += [*(_line(name, *cells.values()) for name, cells in table.items()), ""]
    return "\n".join(
        [*lines, "Each cell: {trials} trials, {repeats} repeat(s).\n".format(**rows[0])]
    )


def _line(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def write_tables(study: Study, folder: str | Path) -> None:
    """Write tables.md, cells.csv and t_tests.csv."""
    write_text(Path(folder) / "tables.md", markdown_tables(study))
    for name, rows in (("cells", cell_rows(study)), ("t_tests", t_test_rows(study))):
        values = ([value if value == value else "" for value in row.values()] for row in rows)
        write_csv(Path(folder) / f"{name}.csv", rows[0] if rows else (), values)
