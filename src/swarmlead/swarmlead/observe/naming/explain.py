"""Which cues spoke for an agent, as numbers and in words."""

import itertools
import math

import numpy as np

from swarmlead.observe.naming.cues import FAMILIES, INPUT_FAMILIES, Cues
from swarmlead.observe.naming.model import Model
from swarmlead.observe.naming.tallies import TALLIES
from swarmlead.observe.naming.verdict import Study

_SPEAKS = 0.12  # a family is worth a phrase from this share of the favourable evidence


def explain(measured: Study, model: Model, agent: int) -> tuple[dict[str, float], list[str]]:
    """Weights and phrases where the agent scores best, so that a spell in the lead shows."""
    periods = zip(measured.periods, measured.evidence.periods(), strict=True)
    cues, blocks = max(
        ((cues, blocks) for cues, blocks in periods if cues and agent in cues.agents),
        key=lambda period: model.score(period[0].inputs[period[0].agents == agent]).item(),
    )
    weights, totals = cue_weights(cues, model, agent), measured.evidence.totals[1, blocks]
    return weights, _phrases(totals.sum(axis=0), agent, cues.agents[cues.agents != agent], weights)


def cue_weights(cues: Cues, model: Model, agent: int) -> dict[str, float]:
    """How much each family of cues lifts the agent's score above a usual agent's.

    These are Shapley values, so they add up to the whole difference.
    """
    row = int(np.searchsorted(cues.agents, agent))
    usual = np.median(np.delete(cues.inputs, row, axis=0), axis=0)
    count = len(FAMILIES)
    subsets = np.array(list(itertools.product((False, True), repeat=count)))
    own = np.column_stack([subsets, np.ones(len(subsets), bool)])[:, INPUT_FAMILIES]
    scores = model.score(np.where(own, cues.inputs[row], usual))
    sizes = subsets.sum(axis=1, keepdims=True) - subsets
    orders = np.array([count * math.comb(count - 1, size) for size in range(count)])
    weights = scores @ (np.where(subsets, 1, -1) / orders[sizes])
    return dict(zip(FAMILIES, weights.tolist(), strict=True))


def _phrases(
    totals: np.ndarray, agent: int, others: np.ndarray, weights: dict[str, float]
) -> list[str]:
    """What speaks for the agent, strongest first. Each phrase can follow "it"."""
    means = totals / np.maximum(totals[:, -1:], 1)
    excess = dict(zip(TALLIES, means[agent] - np.median(means[others], axis=0), strict=False))
    place = "keeps a place of its own in the group"
    if abs(excess["front of group"]) > 0.1:
        place = "keeps to the front" if excess["front of group"] > 0 else "keeps behind the group"
    pace = "differs in how its speed varies"
    if abs(excess["speed"]) > 0.01:
        pace = f"moves {'faster' if excess['speed'] > 0 else 'more slowly'} than the others"
    words = {
        "own way": "does not obey the rule that the others share",
        "direction": "keeps to a direction of its own",
        "speed": pace,
        "position": place,
        "timing": "moves first, and the others respond",
        "followed": "sways the others more than their shared rule predicts",
    }
    favourable = sum(max(weight, 0) for weight in weights.values())
    ranked = sorted(weights, key=lambda family: -weights[family])
    return [words[family] for family in ranked if weights[family] > _SPEAKS * favourable]
