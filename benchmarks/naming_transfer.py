"""Leave each kind of swarm out of training in turn: `python -m benchmarks.naming_transfer`."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks import measure
from benchmarks.naming_methods import (
    METHODS,
    Answer,
    Case,
    answer_of,
    calibration_error,
    percent,
    simple_answers,
)
from swarmlead.calibration.cast import Dice
from swarmlead.calibration.kinds import KINDS, draw_trial
from swarmlead.calibration.training import (
    LEADS,
    RUNS,
    TESTING,
    Example,
    draw_examples,
    example_of,
    fit_model,
)
from swarmlead.observe.naming.model import Model, shipped_model
from swarmlead.observe.naming.verdict import Verdict, probabilities, tempered

TEST_RUNS = 300


class Test(NamedTuple):
    example: Example | None
    leaders: list[str]
    simple: list[Answer]


def draw_tests(kind: str) -> Iterator[Test]:
    """Runs as hard as those of training: short, noisy and damaged ones are among them."""
    for index in range(TEST_RUNS):
        trial = draw_trial(Dice(TESTING, list(KINDS).index(kind), index), kind)
        leaders = [str(track) for track in np.flatnonzero(trial.shares() >= LEADS)]
        simple = simple_answers(Case(trial.recording(), leaders)) if leaders else []
        yield Test(example_of(kind, trial), leaders, simple)


def answer(model: Model, test: Test) -> Answer:
    if not test.example:
        return Answer(0, set(), 0)
    periods = test.example.periods
    chances = probabilities(tempered(model.overall_odds(periods)), {})
    return answer_of(Verdict(tuple(map(str, periods[0].agents)), chances), test.leaders)


def rows(examples: Sequence[Example]) -> Iterator[tuple[object, ...]]:
    figures, pooled = [], []
    for kind in KINDS:
        tests = list(draw_tests(kind))
        model = fit_model([example for example in examples if example.kind != kind])
        left_out, shipped = ([answer(m, test) for test in tests] for m in (model, shipped_model()))
        led = [
            [one.first for one in (theirs, ours, *test.simple)]
            for theirs, ours, test in zip(shipped, left_out, tests, strict=True)
            if test.leaders
        ]
        unled = [
            [bool(theirs.named), bool(ours.named)]
            for theirs, ours, test in zip(shipped, left_out, tests, strict=True)
            if not test.leaders
        ]
        figures.append(
            [*np.mean(led, axis=0), *np.mean(unled, axis=0), calibration_error(left_out)]
        )
        pooled += left_out
        yield kind, *map(percent, figures[-1][:-1]), f"{figures[-1][-1]:.2f}"
    *shares, error = np.mean(figures, axis=0)
    yield "**mean**", *map(percent, shares), f"{error:.2f}; pooled {calibration_error(pooled):.2f}"


def main() -> None:
    first = ["shipped model", "left out", *METHODS[1:]]
    with threadpool_limits(1):
        measure.table(
            f"First place right, and leaderless runs with a name; {TEST_RUNS} runs of each kind",
            ["kind", *first, "false name: shipped", "left out", "calibration error, left out"],
            rows(draw_examples(RUNS)),
        )


if __name__ == "__main__":
    main()
