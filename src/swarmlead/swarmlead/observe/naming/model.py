"""The trained model: small networks that score each agent's cues, and turn scores into odds."""

import functools
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from swarmlead.errors import InputError
from swarmlead.files import CONFIG, atomic_path
from swarmlead.observe.naming.cues import INPUT_FAMILIES, Cues

VERSION = 2
SHIPPED = CONFIG / "naming" / "model.npz"
_TIE = 1e-6
Network = Sequence[np.ndarray]
"""Layers with rectifiers between them. The last row of each holds its biases."""


def forward(network: Network, inputs: np.ndarray) -> np.ndarray:
    for layer in network[:-1]:
        inputs = np.maximum(inputs @ layer[:-1] + layer[-1], 0)
    return np.asarray(inputs @ network[-1][:-1, 0] + network[-1][-1, 0])


class Model(NamedTuple):
    scorers: Sequence[Network]
    overall: Network  # the log odds of leading for a fifth of the recording or more
    passing: Network  # the log odds of leading for most of one short period

    def score(self, inputs: np.ndarray) -> np.ndarray:
        return np.mean([forward(scorer, inputs) for scorer in self.scorers], axis=0, dtype=float)

    def overall_odds(self, periods: Sequence[Cues | None]) -> np.ndarray:
        """Log odds for the agents of `periods[0]`, the whole recording; the rest are its thirds."""
        scores = [None if cues is None else self.score(cues.inputs) for cues in periods]
        return forward(self.overall, overall_inputs(periods, scores))

    def passing_odds(self, cues: Cues) -> np.ndarray:
        return forward(self.passing, standing(cues, self.score(cues.inputs)))

    def save(self, path: str | Path) -> None:
        """Write plain arrays, named after their network and layer."""
        networks = {f"scorer{index}": scorer for index, scorer in enumerate(self.scorers)}
        networks |= {"overall": self.overall, "passing": self.passing}
        arrays = {
            f"{name}.{depth}": layer.astype(np.float16 if name[-1].isdigit() else np.float32)
            for name, network in networks.items()
            for depth, layer in enumerate(network)
        }
        with atomic_path(path) as draft, draft.open("wb") as file:
            np.savez_compressed(file, version=VERSION, **arrays)  # type: ignore[arg-type]


def load_model(path: str | Path) -> Model:
    """Read a model that `swarmlead calibrate` wrote."""
    networks: dict[str, list[np.ndarray]] = {}
    with Path(path).open("rb") as file:
        try:
            arrays = dict(np.load(file, allow_pickle=False))
            version = int(arrays.pop("version"))
            for name, layer in arrays.items():
                networks.setdefault(name.partition(".")[0], []).append(layer.astype(np.float32))
            overall, passing = networks.pop("overall"), networks.pop("passing")
            model = Model(list(networks.values()), overall, passing)
            if version == VERSION:
                blank = Cues(np.arange(2), np.zeros((2, len(INPUT_FAMILIES))), 2, np.ones(2))
                np.asarray_chkfinite(model.overall_odds([blank] * 4) + model.passing_odds(blank))
        except Exception:  # NumPy and zipfile raise many kinds on a damaged file
            raise InputError(f"{path} is not a model from 'swarmlead calibrate'") from None
    if version != VERSION:
        raise InputError(f"{path} has version {version}, but only {VERSION} can be read")
    return model


@functools.cache
def shipped_model() -> Model:
    return load_model(SHIPPED)


def standing(cues: Cues, scores: np.ndarray) -> np.ndarray:
    """Each agent's score beside those of the others, which say whether anyone stands out."""
    ranked, last = np.sort(scores)[::-1], len(scores) - 1
    rank = np.searchsorted(-ranked, -scores - _TIE)
    hopes = 1 / (1 + np.exp(-np.clip(scores, -30, 30)))
    low, middle, high = np.quantile(scores, (0.25, 0.5, 0.75))
    columns = (
        scores / 4,
        (scores - _margins(scores)) / 4,
        np.where(scores >= ranked[1], ranked[min(2, last)], ranked[1]) / 4,
        np.log1p(hopes.sum() - hopes),
        np.clip(_margins(scores), -8, 8) / 4,
        np.log1p(rank) / 2,
        np.clip(scores - ranked[np.minimum(2 * rank + 2, last)], 0, 12) / 4,  # over the next tier
        cues.seen,
        middle / 4,
        (high - low) / 2,
        np.log(np.clip(cues.crowd, 2, 300)) / 2,
        2 / max(cues.crowd, 2),
        np.log(len(scores) / max(cues.crowd, 1)),  # of many fragments, some stand out by chance
    )
    return np.clip(np.column_stack(np.broadcast_arrays(*columns)), -4, 4)


def _margins(scores: np.ndarray) -> np.ndarray:
    """How far each score is above the best of the others."""
    second, first = np.sort(scores)[-2:]
    return np.asarray(scores - np.where(scores >= first, second, first))


def overall_inputs(
    periods: Sequence[Cues | None], scores: Sequence[np.ndarray | None]
) -> np.ndarray:
    """The standing over the whole recording, and the thirds' scores and margins, each sorted.

    Margins expose an agent that leads on average only because it is always second.
    """
    whole, score = periods[0], scores[0]
    assert whole is not None and score is not None
    thirds = np.repeat(np.stack([score, _margins(score)])[..., None], len(periods) - 1, axis=2)
    for column, (cues, part) in enumerate(zip(periods[1:], scores[1:], strict=True)):
        if cues is not None and part is not None:
            thirds[:, np.searchsorted(whole.agents, cues.agents), column] = part, _margins(part)
    return np.hstack([standing(whole, score), *np.clip(np.sort(thirds) / 4, -3, 3)])
