"""The simulated operator by which both observers' use of hints is measured."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from swarmlead.observe.hints import RELIABILITY, Hint
from swarmlead.recordings.recording import Recording

COUNTS = (0, 1, 2, 3, 5, 10)


def operator_hints(recording: Recording, leaders: Sequence[str], seed: int) -> list[Hint]:
    """Hints at random times, each on a leader with probability 0.8 and else on a follower.

    The hints are independent, so the first `k` of them are an operator who gives `k`.
    """
    random = np.random.default_rng([seed, 80])
    followers = [name for name in recording.ids if name not in leaders]
    return [
        Hint(
            str(random.choice(leaders if random.random() < RELIABILITY else followers)),
            time=float(random.uniform(recording.times[0], recording.times[-1])),
        )
        for _ in range(max(COUNTS))
    ]


def most_marked(hints: Sequence[Hint]) -> str:
    """The operator's own answer, without any observer."""
    return Counter(hint.id for hint in hints).most_common(1)[0][0]
