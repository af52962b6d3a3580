"""Rebuild the naming model from simulated swarms."""

import functools
import itertools
import warnings
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_limits

from swarmlead.calibration.cast import FOLLOWER, Dice
from swarmlead.calibration.kinds import KINDS, Trial, draw_trial
from swarmlead.errors import InputError
from swarmlead.observe.naming.cues import FAMILIES, INPUT_FAMILIES, Cues
from swarmlead.observe.naming.model import Model, Network, forward, overall_inputs, standing
from swarmlead.observe.naming.verdict import CannotTell, study
from swarmlead.workers import Progress, open_executor, ordered_map

RUNS, SCORERS, EPOCHS = 12_000, 5, 24
FEWEST_RUNS = 100
LEADS = 0.2  # whoever leads for this share of a recording is one of its leaders
TRAINING, TESTING = range(2)  # streams of seeds
_ROTA = [name for name, kind in KINDS.items() for _ in range(kind.weight)]
_DOUBT = 2  # a leaderless run counts so many times, which makes about even odds of any leader
_LEADERS_SHOWN, _OTHERS_SHOWN = 2, 4  # from each period in each epoch


class Example(NamedTuple):
    """One simulated run. Each list covers the whole of it, and then its thirds."""

    kind: str
    periods: list[Cues | None]
    leading: list[np.ndarray]  # for each track, the share of the period in which it leads
    odd: np.ndarray  # the tracks that are no plain followers


def example_of(kind: str, trial: Trial, instants: int | None = None) -> Example | None:
    """Measure a run's cues; None if it is one of which nothing can be told."""
    try:
        periods = study(trial.recording(), instants).periods
    except CannotTell:
        return None
    cuts = np.linspace(0, len(trial.places), len(periods)).astype(int)
    frames = [slice(None), *map(slice, cuts[:-1], cuts[1:])]
    small = [cues and cues._replace(inputs=cues.inputs.astype(np.float16)) for cues in periods]
    leading = [trial.shares(frames=some) for some in frames]
    return Example(kind, small, leading, trial.shares(FOLLOWER) < 0.7)


def draw_example(seed: int, index: int) -> Example | None:
    dice, kind = Dice(TRAINING, seed, index), _ROTA[index % len(_ROTA)]
    trial = draw_trial(dice, kind)
    rows = 100_000 if dice.chance(0.12) else 12_000
    return example_of(kind, trial, max(rows // trial.places.shape[1], 200))


def draw_examples(
    runs: int, seed: int = 0, workers: int | None = None, progress: Progress | None = None
) -> list[Example]:
    examples = []
    with threadpool_limits(1), open_executor(workers) as executor:
        drawn = ordered_map(executor, functools.partial(draw_example, seed), range(runs))
        for done, example in enumerate(drawn, 1):
            examples += [example] if example else []
            if progress:
                progress(done, runs)
    return examples


def calibrate(
    runs: int = RUNS, seed: int = 0, workers: int | None = None, progress: Progress | None = None
) -> Model:
    """Simulate `runs` swarms of every kind, and fit the model to them."""
    if runs < FEWEST_RUNS:
        raise InputError(f"runs is {runs}, but must be at least {FEWEST_RUNS}")
    report = progress or (lambda done, total: None)
    examples = draw_examples(runs, seed, workers, lambda done, _: report(done, runs * 3 // 2))
    return fit_model(
        examples,
        seed,
        progress=lambda done, total: report(runs + runs * done // (2 * total), runs * 3 // 2),
    )


def fit_model(
    examples: Sequence[Example],
    seed: int = 0,
    scorers: int = SCORERS,
    epochs: int = EPOCHS,
    progress: Progress | None = None,
) -> Model:
    """Each scorer is kept from a part of the runs, and its scores there calibrate the whole."""
    random, lessons = np.random.default_rng(seed), _lessons(examples)
    folds = random.integers(max(scorers, 5), size=len(examples))
    networks, unseen = [], []
    with threadpool_limits(1):
        for fold in range(scorers):
            networks.append(_fit_scorer(lessons, folds[lessons.run] != fold, epochs, random))
            unseen += [(one, networks[-1]) for one in itertools.compress(examples, folds == fold)]
            if progress:
                progress(fold + 1, scorers)
        return Model(networks, *_fit_calibration(unseen, seed))


def _fit_calibration(unseen: Iterable[tuple[Example, Network]], seed: int) -> list[Network]:
    """The networks for overall and passing odds, which begin as doubtful as `_DOUBT` makes them."""
    overall, passing = [], []
    for (_, periods, leading, _), scorer in unseen:
        scores = [cues and forward(scorer, cues.inputs.astype(np.float32)) for cues in periods]
        for part, (cues, score) in enumerate(zip(periods, scores, strict=True)):
            if cues is None or score is None:
                continue
            share = leading[part][cues.agents]
            if part:
                passing.append((standing(cues, score), share >= 0.5))
            else:
                copies = 1 if share.any() else _DOUBT
                overall += [(overall_inputs(periods, scores), share >= LEADS)] * copies
    return [_fit_odds(overall, seed), _fit_odds(passing, seed)]


class _Lessons(NamedTuple):
    """A row for each agent in each period whose part in it is plain."""

    inputs: np.ndarray
    leads: np.ndarray
    odd: np.ndarray
    period: np.ndarray
    whole: np.ndarray
    run: np.ndarray


def _lessons(examples: Iterable[Example]) -> _Lessons:
    parts: list[tuple[np.ndarray, ...]] = []
    for run, example in enumerate(examples):
        for part, (cues, leading) in enumerate(zip(example.periods, example.leading, strict=True)):
            if cues is not None:
                share = leading[cues.agents]
                leads = share >= (0.5 if part else LEADS)
                plain = leads | (share < 0.05)
                columns = cues.inputs, leads, example.odd[cues.agents]
                labels = [np.full(plain.sum(), label) for label in (len(parts), not part, run)]
                parts.append((*(column[plain] for column in columns), *labels))
    return _Lessons(*map(np.concatenate, zip(*parts, strict=True)))


def _fit_scorer(
    lessons: _Lessons, allowed: np.ndarray, epochs: int, random: np.random.Generator
) -> Network:
    """Each epoch shows a few agents of each period, and prefers followers that look like leaders.

    Whole families of cues are hidden at random, so that no one of them is relied on.
    """
    some = lessons.inputs[:: len(lessons.inputs) // 20_000 + 1].astype(np.float32)
    centre, spread = some.mean(axis=0), some.std(axis=0) + 0.1
    classifier = MLPClassifier(
        (96, 48), alpha=0.06, batch_size=256, random_state=int(random.integers(2**31))
    )
    interest = np.where(lessons.odd & ~lessons.leads, 2.0, 0.0)
    late: list[Network] = []
    for epoch in range(epochs):
        if epoch in (epochs // 6, epochs // 2) and epoch:
            network = _layers(classifier, centre, spread)
            chunks = np.array_split(lessons.inputs, len(lessons.inputs) // 4000 + 1)
            scores = np.concatenate([forward(network, c.astype(np.float32)) for c in chunks])
            interest = np.where(lessons.leads, 0, 0.6 * np.minimum(scores, 0))
        rows = _choose_rows(lessons, allowed, interest, random)
        inputs = (lessons.inputs[rows].astype(np.float32) - centre) / spread
        shown = random.random((len(rows), len(FAMILIES) + 1)) > 0.2
        shown[:, -1] = True
        inputs *= shown[:, INPUT_FAMILIES]
        blur = 0.3 * random.standard_normal((1009, inputs.shape[1]), np.float32)
        inputs += blur[random.integers(len(blur), size=len(rows))]
        classifier.partial_fit(inputs, lessons.leads[rows], classes=[False, True])
        if epoch >= epochs * 2 // 3:
            late.append(_layers(classifier, centre, spread))
    mean = [np.mean(layers, axis=0) for layers in zip(*late, strict=True)]
    return [layer.astype(np.float16).astype(np.float32) for layer in mean]  # as it is stored


def _choose_rows(
    lessons: _Lessons, allowed: np.ndarray, interest: np.ndarray, random: np.random.Generator
) -> np.ndarray:
    """A few leaders and a few others, from every whole run and from some of the thirds."""
    taken = lessons.whole | (random.random(lessons.period[-1] + 1) < 1 / 3)[lessons.period]
    rows = np.flatnonzero(taken & allowed)
    group = 2 * lessons.period[rows] + lessons.leads[rows]
    order = np.argsort(group - (interest[rows] + random.gumbel(size=len(rows))) / 1000)
    rows, group = rows[order], group[order]
    place = np.arange(len(rows)) - np.searchsorted(group, group)
    return rows[place < np.where(lessons.leads[rows], _LEADERS_SHOWN, _OTHERS_SHOWN)]


def _fit_odds(periods: Sequence[tuple[np.ndarray, np.ndarray]], seed: int) -> Network:
    inputs, leads = map(np.concatenate, zip(*periods, strict=True))
    classifier = MLPClassifier(
        (32,), alpha=0.01, batch_size=min(1024, len(leads)), learning_rate_init=0.005
    )
    classifier.set_params(
        max_iter=max(25, min(2_000_000 // len(leads), 100)), random_state=seed % 2**32
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        classifier.set_params(tol=1e-5).fit(inputs.astype(np.float32), leads)
    return _layers(classifier, np.zeros(inputs.shape[1]), np.ones(inputs.shape[1]))


def _layers(classifier: MLPClassifier, centre: np.ndarray, spread: np.ndarray) -> Network:
    """The fitted layers, of which the first takes over the scaling of the inputs."""
    layers = [
        np.vstack(pair) for pair in zip(classifier.coefs_, classifier.intercepts_, strict=True)
    ]
    layers[0][:-1] /= spread[:, None]
    layers[0][-1] -= centre @ layers[0][:-1]
    return layers
