import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plain_flock import observe, together
from swarmlead.errors import InputError
from swarmlead.observe.clusters import ClusterObserver
from swarmlead.observe.hints import Hint, parse_hints
from swarmlead.observe.lineage import LONE
from swarmlead.swarm.flock import simulate_flock


def show(observer, groups):
    """Feed a frame in which each word is a group, and each letter an agent."""
    words = groups.split()
    xy = [(100 * place, 0) for place, word in enumerate(words) for _ in word]
    return observer.update(list("".join(words)), xy)


def by_id(found, field="probability"):
    return dict(zip(found.ids.tolist(), getattr(found, field).tolist(), strict=True))


def test_probabilities_known_on_paper():
    observer = ClusterObserver(1, 2)
    first = show(observer, "abc de f")
    assert first.probability == pytest.approx(np.array([3, 3, 3, 2, 2, 1]) / 14)
    assert first.totals() == pytest.approx({1: 9 / 14, 2: 4 / 14})
    second = show(observer, "ab cdef")
    assert second.probability == pytest.approx(np.array([3, 3, 2, 2, 2, 2]) / 14)
    assert second.ids[second.likeliest].tolist() == list("cdef")
    assert second.likeliest_probability == pytest.approx(8 / 14)


@pytest.mark.parametrize(("eps", "min_points"), [(40, 3), (15, 5)])
def test_a_flock_is_observed_as_with_scikit_learn(eps, min_points):
    frames = simulate_flock(seed=4, steps=200).poses[..., :2]
    observer = ClusterObserver(eps, min_points)
    for xy, (labels, expected) in zip(frames, observe(frames, eps, min_points), strict=True):
        found = observer.update(range(100), xy)
        assert found.probability == pytest.approx(expected)
        assert (together(found.cluster) == together(np.maximum(labels, LONE))).all()
        assert found.likeliest_probability == pytest.approx((together(labels) @ expected).max())


agents = st.integers(0, 11)
coordinates = st.integers(0, 6) | st.sampled_from([np.nan, np.inf, 1e300])
frames = st.dictionaries(agents, st.tuples(coordinates, coordinates))
hints = st.builds(Hint, agents, st.booleans(), st.sampled_from([0.5, 0.8, 0.999]))


@settings(max_examples=150)
@given(st.lists(frames | hints | agents, max_size=25), st.integers(1, 4))
def test_probabilities_stay_non_negative_and_sum_to_one(events, min_points):
    observer = ClusterObserver(1.5, min_points)
    for event in events:
        if isinstance(event, Hint):
            observer.add_hint(event)
        elif isinstance(event, int):
            observer.withdraw_hint(event)
        else:
            found = observer.update(list(event), list(event.values()))
            assert found.ids.tolist() == [name for name, xy in event.items() if sum(xy) < 99]
            assert (found.probability >= 0).all()
            assert found.probability.sum() == pytest.approx(min(len(found.ids), 1))


def test_an_absent_agent_returns_with_what_it_had():
    observer = ClusterObserver(1, 2)
    before = by_id(show(observer, "abc de"))
    assert by_id(show(observer, "ab de")) == pytest.approx({"a": 0.3, "b": 0.3, "d": 0.2, "e": 0.2})
    show(observer, "")
    assert by_id(show(observer, "ed cab")) == pytest.approx(before)


def test_a_newcomer_gets_its_clusters_probability():
    observer = ClusterObserver(1, 2)
    show(observer, "abc de")
    assert show(observer, "abc dez").probability == pytest.approx(np.repeat([3, 2], 3) / 15)


def test_clusters_keep_their_numbers_through_merges_and_splits():
    observer = ClusterObserver(1, 2)

    def numbers(groups):
        found = by_id(show(observer, groups), "cluster")
        return [found[word[0]] for word in groups.split()]

    assert numbers("ab cdefgh ijk z") == [3, 1, 2, LONE]
    assert numbers("ijkz ab hgfedc") == [2, 3, 1]
    assert numbers("abcdefgh ijkz") == [1, 2]
    assert numbers("ab cdefgh ijkz") == [3, 1, 2]
    assert numbers("ab cd efgh ijkz") == [3, 4, 1, 2]


def test_memory_stays_flat_while_ids_pass_by():
    observer, sizes = ClusterObserver(1, 2), []
    xy = np.random.default_rng(0).uniform(0, 15, (200, 2))
    for frame in range(600):
        observer.update(100 * frame + np.arange(200), xy)
        if frame in (199, 599):
            sizes.append(len(pickle.dumps(observer)))
    assert sizes[1] < 1.5 * sizes[0]


def test_a_hint_alone_gives_its_agent_its_reliability():
    observer = ClusterObserver(1, 2)
    observer.set_hint(Hint("c", reliability=0.7))
    assert show(observer, "a b c d").probability == pytest.approx([0.1, 0.1, 0.7, 0.1])
    observer.set_hint(Hint("c", leads=False))
    assert show(observer, "a b c d").probability == pytest.approx(np.array([4, 4, 1, 4]) / 13)


def test_added_hints_accumulate_but_a_set_hint_counts_once():
    adding, setting = ClusterObserver(1, 2), ClusterObserver(1, 2)
    for _ in range(2):
        adding.add_hint(Hint("a"))
        setting.set_hint(Hint("a"))
    assert show(adding, "a b").probability[0] == pytest.approx(16 / 17)
    assert show(setting, "a b").probability[0] == pytest.approx(4 / 5)


def test_a_hint_fades_as_its_agent_loses_its_companions():
    observer = ClusterObserver(1, 2)
    observer.set_hint(Hint("a"))
    assert by_id(show(observer, "abcdefghij"))["a"] == pytest.approx(0.8)
    half = show(observer, "abcde fghij")
    assert by_id(half)["a"] == pytest.approx(18.5 / 27.5)  # odds of 36 become 1 + 35 / 2
    assert half.likeliest.tolist() == [0, 1, 2, 3, 4]
    assert show(observer, "a bcdefghij").likeliest.tolist() == list(range(1, 10))


def test_a_hint_singles_its_agent_out_of_its_cluster():
    observer = ClusterObserver(1, 2)
    observer.set_hint(Hint("b", leads=False))
    assert show(observer, "abc").probability == pytest.approx([4 / 9, 1 / 9, 4 / 9])


def test_a_withdrawn_hint_leaves_no_trace():
    mistaken, plain = ClusterObserver(1, 2), ClusterObserver(1, 2)
    for groups, name in zip(["abc de f", "ab cde f", "af bc de", "ab cd ef"], "feaf", strict=True):
        for observer in (mistaken,) if name == "f" else (mistaken, plain):
            observer.add_hint(Hint(name, leads=name != "a"))
        assert by_id(show(mistaken, groups)) != pytest.approx(by_id(show(plain, groups)))
    mistaken.withdraw_hint("f")
    assert mistaken.hints == plain.hints
    assert by_id(show(mistaken, "ab cd ef")) == pytest.approx(by_id(show(plain, "ab cd ef")))


def test_hints_are_read_with_and_without_times():
    assert parse_hints(["a@2.5", "x@lab"], [" a"], 0.9, ("a", "x@lab")) == [
        Hint("a", True, 0.9, 2.5),
        Hint("x@lab", True, 0.9),
        Hint("a", False, 0.9),
    ]


@pytest.mark.parametrize(
    ("attempt", "cause"),
    [
        (lambda: ClusterObserver(0), "eps is 0"),
        (lambda: ClusterObserver(np.nan), "eps is nan"),
        (lambda: ClusterObserver(1, 2.5), "min_points is 2.5"),
        (lambda: show(ClusterObserver(1), "ab a"), "'a' appears twice"),
        (lambda: ClusterObserver(1).update([1, 2], np.zeros((2, 3))), "shape"),
        (lambda: Hint("a", reliability=1), "reliability is 1"),
        (lambda: parse_hints(["b"], [], 0.8, ["a"]), "names 'b'"),
        (lambda: parse_hints(["a@soon"], [], 0.8, ["a"]), "must be a number"),
    ],
)
def test_bad_input_is_named(attempt, cause):
    with pytest.raises(InputError, match=cause):
        attempt()
