import threading
import time

import numpy as np
import pytest

from known_swarms import file_of, relay
from swarmlead import Hint, InputError, LiveNamer, identify
from swarmlead.observe.naming import live

IDS = list("abcde")


def fed(namer, positions, ids=IDS):
    for xy in positions:
        namer.update(ids, xy)
    return namer


def test_it_agrees_with_identify_whatever_the_order_of_rows():
    positions, namer, random = file_of(frames=120), LiveNamer(), np.random.default_rng(0)
    assert "too short" in namer.verdict.reason
    for xy in positions:
        order = random.permutation(5)
        namer.update(np.array(IDS)[order], xy[order])
    assert namer.refresh().of(IDS) == pytest.approx(identify(positions).probability)


def test_the_window_forgets_an_earlier_leader():
    positions, namer = relay((1, 3), agents=5, frames=300), LiveNamer(window=250)
    assert fed(namer, positions[:300]).verdict.leaders == ("b",)
    assert fed(namer, positions[300:]).verdict.leaders == ("d",)


def test_a_halt_keeps_the_verdict_and_a_step_back_in_time_ends_it():
    positions = file_of(frames=200)
    namer = fed(LiveNamer(window=200), positions)
    assert fed(namer, [positions[-1]] * 400).refresh().leaders == ("a",)
    assert "too short" in namer.update(IDS, positions[0], time=0).reason


def test_agents_may_come_and_go():
    positions = file_of(frames=300)
    namer = fed(LiveNamer(), positions[:150, :4], IDS[:4])
    verdict = fed(namer, positions[150:, [0, 1, 2, 4]], list("abce")).verdict
    assert (set(verdict.ids), verdict.leaders) == (set(IDS), ("a",))


def test_a_hint_counts_at_once_and_can_be_taken_back():
    namer = fed(LiveNamer(), file_of(frames=100))
    before = namer.verdict.of("c")
    namer.set_hint(Hint("c"))
    assert namer.verdict.of("c") > 4 * before
    namer.withdraw_hint("c")
    assert namer.verdict.of("c") == before


def test_in_the_background_updates_never_wait_for_an_estimate(monkeypatch):
    released, estimate, positions = threading.Event(), live._estimate, file_of(frames=200)
    monkeypatch.setattr(live, "_estimate", lambda frames: released.wait() and estimate(frames))
    namer = LiveNamer(background=True)
    try:
        assert fed(namer, positions).judged_until is None
        released.set()
        while namer.judged_until != 199:
            namer.update(IDS, positions[-1], 199)
            time.sleep(0.01)
        assert namer.verdict.leaders == ("a",)
    finally:
        released.set()
        namer.close()


@pytest.mark.parametrize(
    ("frame", "cause"),
    [
        ((IDS, np.zeros((4, 2))), "shape"),
        ((["a", "a"], np.zeros((2, 2))), "twice"),
        ((IDS, np.zeros((5, 2)), np.nan), "time"),
    ],
)
def test_a_bad_frame_is_refused(frame, cause):
    with pytest.raises(InputError, match=cause):
        LiveNamer().update(*frame)
