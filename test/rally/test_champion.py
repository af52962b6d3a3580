"""A sample of the shipped champion's figures; `benchmarks/champion.py` measures them in full."""

import pytest

from swarmlead import evaluate

ROUGH = {"sensing": {"noise": 2, "delay": 1}, "variation": {"constants": 0.3}}


@pytest.mark.parametrize(
    ("agents", "leaders", "published_error"),
    [(50, 2, 193), (50, 12, 21), (100, 4, 376), (100, 20, 23)],
)
def test_it_beats_the_published_leaders(agents, leaders, published_error):
    result = evaluate(agents=agents, leaders=leaders, trials=10)
    assert result.percent_reached >= 95
    assert result.median_error <= published_error


@pytest.mark.parametrize(
    ("changes", "least"),
    [
        ({"agents": 20}, 95),
        ({"leaders": 1}, 90),
        (ROUGH, 85),
        ({"leaders": 4, "variation": {"dropout": 0.5}}, 85),
    ],
)
def test_it_copes_with_harder_rallies(changes, least):
    assert evaluate(trials=40, **changes).percent_reached >= least
