"""Turn the tallies of a period into the cues that the model weighs."""

from typing import NamedTuple

import numpy as np

from swarmlead.observe.naming.evidence import FEWEST_ROWS, PARTS, Evidence
from swarmlead.observe.naming.tallies import TALLIES, VECTORS
from swarmlead.observe.naming.tracks import squares

CUES = TALLIES | {
    "residual keeps direction": "direction",
    "residual keeps direction a while": "direction",
    "steers one way": "direction",
    "steers where group goes": "direction",
    "heads where group goes": "direction",
    "goes straight": "direction",
}
FAMILIES = tuple(dict.fromkeys(CUES.values()))
_SCALES, _VIEWS, _CONTEXT = 3, 3, 14
# The family of each input, as an index into FAMILIES; -1 for those that describe the recording.
INPUT_FAMILIES = np.array(
    [FAMILIES.index(family) for family in CUES.values()] * _SCALES * _VIEWS + [-1] * _CONTEXT
)


class Cues(NamedTuple):
    agents: np.ndarray  # those seen for long enough to be judged
    inputs: np.ndarray  # (agents, inputs)
    crowd: float  # how many of them are present at a time
    seen: np.ndarray  # the share of the period in which each is present


def cues_of(evidence: Evidence, blocks: slice = slice(None)) -> Cues | None:
    """Each cue as it is, against the spread of the group, and against its own scatter in time.

    Returns None if fewer than two agents can be judged.
    """
    totals = evidence.totals[:, blocks]
    agents = np.flatnonzero(totals[0, ..., -1].sum(axis=0) >= FEWEST_ROWS)
    if len(agents) < 2:
        return None
    block_instants = evidence.edges[1] / evidence.stride
    instants = totals.shape[1] * block_instants
    totals = totals.reshape(_SCALES, PARTS, -1, *totals.shape[2:]).sum(axis=2)[:, :, agents]
    counts = totals[..., -1:]
    means = totals / np.maximum(counts, 1)
    parts = np.concatenate([means[..., :VECTORS], _directions(means, counts)], axis=-1)
    rows = counts.sum(axis=1)
    whole = _mean(parts, counts, 1)[:, 0]

    lead = parts - _mean(parts, counts, 2)
    scatter = (counts * (lead - _mean(lead, counts, 1)) ** 2).sum(axis=1)
    freedom = np.maximum((counts > 0).sum(axis=1) - 1, 0)
    pooled = scatter.sum(axis=1, keepdims=True) / np.maximum(freedom.sum(1, keepdims=True), 1)
    error = (scatter + 3 * pooled) / (freedom + 3) / np.maximum(rows, 1) + 1e-8

    excess = _mean(lead, counts, 1)[:, 0]
    excess -= np.median(excess, axis=1, keepdims=True)
    spread = (1.48 * np.median(np.abs(excess), axis=1, keepdims=True)) ** 2
    views = [whole * 10, excess / np.sqrt(spread + error / 2), excess / np.sqrt(error) / 2]
    cues = np.arcsinh(np.stack(views) * (rows > 0)).transpose(2, 0, 1, 3).reshape(len(agents), -1)

    seen = rows[0, :, 0] / instants
    crowd = float(seen.sum())
    spans = np.maximum(np.array(evidence.spans) / evidence.stride, 1)
    shared = [
        np.log(np.clip(crowd, 2, 150)),
        1 / max(crowd, 1),
        np.log(evidence.spans[2] / evidence.spans[0]),
        np.log1p(1000 * min(evidence.faults, 0.05)),
        *evidence.explained,
        *np.log(evidence.jitter + 0.01),
    ]
    context = [np.log1p(np.minimum(rows[..., 0].T / spans, 1000)), seen[:, None]]
    inputs = np.hstack([cues, *context, np.tile(shared, (len(agents), 1))])
    return Cues(agents, inputs.astype(np.float32), crowd, seen)


def _mean(values: np.ndarray, counts: np.ndarray, axis: int) -> np.ndarray:
    total = counts.sum(axis=axis, keepdims=True)
    return (values * counts).sum(axis=axis, keepdims=True) / np.maximum(total, 1)


def _directions(means: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Cues from mean vectors, none of which depends on how the axes lie."""
    residual, across, heading = (means[..., VECTORS + k : VECTORS + k + 2] for k in (0, 2, 4))
    travel = _mean(heading, counts, 2)
    residual, across = (vector - _mean(vector, counts, 2) / 2 for vector in (residual, across))

    def kept(vector: np.ndarray) -> np.ndarray:
        """Agreement of each part with the others, which noise alone does not bring."""
        rest = (vector * counts).sum(axis=1, keepdims=True) - vector * counts
        return (vector * rest).sum(-1) / np.maximum(counts.sum(1, keepdims=True) - counts, 1)[
            ..., 0
        ]

    cues = (
        10 * kept(residual),
        np.sqrt(squares(residual)),
        10 * kept(across),
        (across * travel).sum(axis=-1),
        (heading * travel).sum(axis=-1),
        squares(heading),
    )
    return np.stack(cues, axis=-1)
