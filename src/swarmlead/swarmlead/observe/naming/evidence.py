"""Read a recording once, into tallies for each agent and block of time."""

from dataclasses import dataclass

import numpy as np

from swarmlead.observe.naming.rule import Rule, moving_at, responses_to
from swarmlead.observe.naming.scenes import scenes_at
from swarmlead.observe.naming.tallies import COLUMNS, Sizes, add_tallies, usual_sizes
from swarmlead.observe.naming.tracks import Tracks, choose_spans, spread_ticks
from swarmlead.workers import Progress, stop_if_abandoned

PARTS = 6  # a period is cut into this many, to see whether a cue holds throughout
THIRDS = 3
FEWEST_ROWS = 12
_ROWS_AT_ONCE = 20_000
_MOST_TOTALS = 120_000  # blocks x agents
_INSTANTS, _ROWS = 1500, 60_000  # the larger of these is read; more adds little


@dataclass(frozen=True)
class Evidence:
    spans: tuple[int, int, int]
    totals: np.ndarray  # (span, block, agent, tally)
    edges: np.ndarray  # the ticks between which the blocks lie
    explained: np.ndarray  # for each span, the share of surprise that the rule explains
    jitter: np.ndarray  # for each span, the usual change of velocity over the usual speed
    stride: float  # ticks from one instant to the next
    faults: float

    def periods(self) -> list[slice]:
        """The blocks of the whole recording, and then of each third."""
        third = self.totals.shape[1] // THIRDS
        return [slice(None), *(slice(k * third, (k + 1) * third) for k in range(THIRDS))]


def gather(
    tracks: Tracks, instants: int | None = None, progress: Progress | None = None
) -> Evidence:
    """Fit the rule at three time scales, and tally at up to `instants` instants."""
    spans, agents = choose_spans(tracks), len(tracks.first)
    ticks = spread_ticks(tracks, instants or max(_INSTANTS, int(_ROWS / tracks.crowd)))
    stride = tracks.ticks / len(ticks)
    windows = min(tracks.ticks // max(90, 6 * spans[2]), _MOST_TOTALS // (PARTS * agents), 18)
    blocks = PARTS * THIRDS * max(windows // THIRDS, 1)
    totals = np.zeros((len(spans), blocks, agents, COLUMNS))
    # Batches interleave, so the first spans the whole recording and can set the rule for all.
    batches = 1 + min(int(len(ticks) * tracks.crowd / _ROWS_AT_ONCE), len(ticks) // 24)
    fits: dict[int, tuple[Rule, Sizes]] = {}
    for batch in range(batches):
        some = ticks[batch::batches]
        scenes = scenes_at(tracks, some)
        for scale, span in enumerate(spans):
            moving = moving_at(tracks, scenes, span)
            if len(moving.who) < FEWEST_ROWS:
                continue
            known = fits[scale][0] if scale in fits else None
            rule, responses = responses_to(moving, known, max(span / (stride * batches), 1))
            if not known:
                fits[scale] = rule, usual_sizes(moving, responses, rule.spacing)
            in_block = some * blocks // tracks.ticks
            add_tallies(moving, responses, fits[scale][1], in_block, totals[scale])
        stop_if_abandoned()
        if progress:
            progress(batch + 1, batches)
    explained, jitter = np.zeros((2, len(spans)))
    for scale, (_, sizes) in fits.items():
        explained[scale] = 1 - sizes.residual / sizes.surprise
        jitter[scale] = sizes.change / sizes.speed
    edges = np.linspace(0, tracks.ticks, blocks + 1)
    return Evidence(spans, totals, edges, explained, jitter, stride, tracks.faults)
