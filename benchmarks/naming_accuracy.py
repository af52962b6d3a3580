"""How often `identify` is right: `python -m benchmarks.naming_accuracy [PART...]`.

A part is one of `PARTS`, or a folder of sets of recordings, each set with a `truth.json`.
"""

import functools
import json
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks import measure
from benchmarks.naming_methods import METHODS, Case, Scores, all_answers, answer_of, percent
from benchmarks.simulated_operator import COUNTS, most_marked, operator_hints
from benchmarks.textbook_swarms import MODELS
from swarmlead import LiveNamer, Recording, identify, load_recording, simulate, simulate_flock
from swarmlead.calibration.cast import Dice
from swarmlead.calibration.kinds import Trial, damaged
from swarmlead.calibration.tracking import recording_of
from swarmlead.calibration.training import LEADS, TESTING
from swarmlead.observe.naming.model import shipped_model
from swarmlead.observe.naming.verdict import Verdict, log_odds, probabilities, study

Row = tuple[object, ...]
Source = Callable[..., Case]
RUNS, FEWER_RUNS, FEW_RUNS = range(100), range(30), range(20)  # training takes no such seeds


def flock(seed: int, led: bool = True, noise: float = 0, **changes: Any) -> Case:
    run = simulate_flock(seed=seed, leaders=int(led), **changes)
    xy = run.poses[..., :2] + np.random.default_rng(seed).normal(0, noise, run.poses[..., :2].shape)
    return Case(Recording.from_array(xy), run.leader_ids, eps=40)


def rally(seed: int, led: bool = True, scenario: str = "rally", **changes: Any) -> Case:
    run = simulate(scenario, seed=seed, **{"steps": 1000, "leaders": 2 * led} | changes)
    return Case(run.recording(), list(map(str, run.leaders)))


def textbook(name: str, seed: int, led: bool = True) -> Case:
    model, leaders = MODELS[name]
    places = model(np.random.default_rng(seed), int(led))
    return Case(recording_of(places), list(map(str, range(leaders * led))))


TEXTBOOK = {name: functools.partial(textbook, name) for name in MODELS}
PAPERS: dict[str, Source] = {
    "flock": flock,
    "flock, random leader, noise of half a step": functools.partial(flock, path="random", noise=1),
    "rally": rally,
    "rally, followers' speeds vary": functools.partial(rally, followers={"speed_variation": 0.5}),
    "`lab`, safety filter on": functools.partial(rally, scenario="lab", steps=3000),
}


def compared(name: str, cases: Iterable[Case]) -> Row:
    answers, truths = zip(*((all_answers(case), case.leaders) for case in cases), strict=True)
    scores = [Scores.of(some, truths) for some in zip(*answers, strict=True)]
    cells = [" / ".join(f"{100 * share:.0f}" for share in one[:3]) for one in scores]
    return name, len(truths), percent(scores[0].confidence), *cells


def comparison(title: str, rows: Iterable[Row]) -> None:
    header = ["swarm", "runs", "confidence", *METHODS]
    measure.table(f"{title}: first place / precision / recall, in percent", header, rows)


def papers() -> None:
    comparison("The papers' swarms", (compared(n, map(one, RUNS)) for n, one in PAPERS.items()))


def others() -> None:
    comparison("Other models", (compared(n, map(one, FEWER_RUNS)) for n, one in TEXTBOOK.items()))


def recordings(folder: Path) -> None:
    def cases(truth: Path) -> Iterator[Case]:
        for name, known in json.loads(truth.read_text()).items():
            recording = load_recording(truth.with_name(name))
            for span in known.get("spans", [known]):
                yield Case(recording.between(span.get("from"), span.get("to")), span["leaders"])

    sets = sorted(folder.glob("*/truth.json"))
    comparison("Recordings", (compared(truth.parent.name, cases(truth)) for truth in sets))


def with_bystanders(case: Case, seed: int) -> Case:
    """Add a stalled agent in the swarm's way, and then a stray that sets out from its middle."""
    random, places = np.random.default_rng([seed, 1]), case.recording.dense().view(complex)[..., 0]
    speed = np.quantile(np.abs(np.diff(places, axis=0)), 0.75)
    course = random.uniform(0, 7) + np.cumsum(random.normal(0, 0.1, len(places)))
    stalled = np.full(len(places), places[len(places) // 2].mean())
    stray = places[0].mean() + speed * np.cumsum(np.exp(1j * course))
    return case._replace(recording=recording_of(np.column_stack([places, stalled, stray])))


def false_names() -> None:
    def row(name: str, source: Source) -> Row:
        named, odd = [], []
        for seed in FEW_RUNS:
            unled = source(seed, False)
            named.append(bool(identify(unled.recording).leaders))
            case = with_bystanders(source(seed) if seed % 2 else unled, seed)
            odd.append([[o in a.named for o in case.recording.ids[-2:]] for a in all_answers(case)])
        cells = (f"{100 * one:.0f} / {100 * other:.0f}" for one, other in np.mean(odd, axis=0))
        return name, percent(np.mean(named)), *cells

    sources = {"flock": flock, "rally": rally, "`lab`": PAPERS["`lab`, safety filter on"]}
    measure.table(
        f"Leaderless runs with a name; stalled / stray agents named; {len(FEW_RUNS)} runs each",
        ["swarm", "leaderless", *METHODS],
        (row(*pair) for pair in (sources | TEXTBOOK).items()),
    )
    unheeded = (flock(seed, path="random", flock={"leader_radius": 0.001}) for seed in FEW_RUNS)
    comparison("A flock that ignores its leader", [compared("ignored", unheeded)])


def damage() -> None:
    led, unled = (
        [source(seed, flag) for source in (rally, *TEXTBOOK.values()) for seed in range(12)]
        for flag in (True, False)
    )

    def cases(clean: list[Case], faults: dict[str, float]) -> Iterator[Case]:
        for index, (recording, leaders, _) in enumerate(clean):
            places = recording.dense().view(complex)[..., 0]
            roles = np.tile(np.isin(recording.ids, list(leaders)), (len(places), 1)).astype(np.int8)
            trial = damaged(Dice(TESTING, index), Trial(places, roles), **faults)
            yield Case(trial.recording(), leaders_of(trial))

    def row(name: str, faults: dict[str, float]) -> Row:
        named = [bool(identify(case.recording).leaders) for case in cases(unled, faults)]
        return *compared(name, cases(led, faults)), percent(np.mean(named))

    levels = {"outliers": (0.01, 0.1, 0.3), "swaps": (1, 5, 20), "breaks": (1, 5, 20)}
    faults = {"none": {}} | {f"{k}: {n}": {k: n} for k, some in levels.items() for n in some}
    measure.table(
        "The share of outliers, and swaps and breaks for each track: first / precision / recall",
        ["damage", "runs", "confidence", *METHODS, "leaderless, with a name"],
        (row(*pair) for pair in faults.items()),
    )


def leaders_of(trial: Trial) -> list[str]:
    return [str(track) for track in np.flatnonzero(trial.shares() >= LEADS)]


def invariance() -> None:
    def change(case: Case) -> float:
        places = case.recording.dense().view(complex)[..., 0]
        order = np.random.default_rng(0).permutation(places.shape[1])
        other = recording_of(places[:, order].conj() * 1000 * np.exp(1j) + 1e7)
        return np.abs(
            identify(other).probability - identify(case.recording).probability[order]
        ).max()

    changes = [change(source(0)) for source in (PAPERS | TEXTBOOK).values()]
    measure.table(
        "Shuffled, mirrored, rotated, moved and scaled at once",
        ["runs", "largest change of a probability"],
        [(len(changes), float(max(changes)))],
    )


def live() -> None:
    def row(name: str) -> Row:
        exact = []
        for seed in FEW_RUNS:
            (recording, leaders, _), namer = PAPERS[name](seed, steps=500), LiveNamer()
            verdicts = [namer.update(*frame) for frame in recording.frames()]
            exact.append([set(verdicts[step].leaders) == set(leaders) for step in steps])
        return name, *map(percent, np.mean(exact, axis=0))

    steps = 100, 200, 300, 500
    measure.table(
        f"`LiveNamer` names the leaders and nobody else, {len(FEW_RUNS)} runs",
        ["swarm", *(f"step {step}" for step in steps)],
        map(row, list(PAPERS)[2:]),
    )


def hints() -> None:
    def row(name: str, cases: Iterable[Case]) -> Iterator[Row]:
        right = []
        for seed, (recording, leaders, _) in enumerate(cases):
            odds, marks = (
                log_odds(study(recording), shipped_model()),
                operator_hints(recording, leaders, seed),
            )
            rows = {one: index for index, one in enumerate(recording.ids)}
            verdicts = [
                Verdict(recording.ids, probabilities(odds, rows, marks[:n])) for n in COUNTS
            ]
            alone = [count > 0 and most_marked(marks[:count]) in leaders for count in COUNTS]
            right.append([[answer_of(verdict, leaders).first for verdict in verdicts], alone])
        ours, alone = np.mean(right, axis=0)
        yield name, *map(percent, ours)
        yield "the operator alone", "", *map(percent, alone[1:])

    glimpses = (flock(seed, path="random", noise=1, steps=60) for seed in range(200))
    measure.table(
        "First place right, with a simulated operator who is right 80% of the time",
        ["hints", *map(str, COUNTS)],
        [
            *row("flock, 30 runs", map(flock, FEWER_RUNS)),
            *row("60 noisy steps of it, 200 runs", glimpses),
        ],
    )


PARTS = {
    part.__name__: part for part in (papers, others, false_names, damage, invariance, live, hints)
}

if __name__ == "__main__":
    with threadpool_limits(1):
        for asked in sys.argv[1:] or PARTS:
            PARTS[asked]() if asked in PARTS else recordings(Path(asked))
