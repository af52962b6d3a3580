import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial import ConvexHull

from plain_flock import sklearn_labels, together
from swarmlead.observe.dbscan import dbscan
from swarmlead.observe.hulls import convex_hulls
from swarmlead.observe.sweep import partitions
from swarmlead.swarm.flock import simulate_flock


@st.composite
def points(draw):
    """On a lattice, distances of exactly eps, twins and contested border points are common."""
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    xy = random.uniform(-1, 1, (draw(st.integers(1, 70)), 2)) * draw(st.sampled_from([3, 8, 15]))
    return xy.round() if draw(st.booleans()) else xy


def assert_as_sklearn(xy, step, radii, counts):
    swept = partitions(xy, step, radii, np.array(counts))
    for row, min_points in enumerate(counts):
        for level in range(radii):
            eps = step * (level + 1)
            expected = sklearn_labels(xy, eps, min_points)
            labels, noise = dbscan(xy, eps, min_points)
            assert (together(swept[row, :, level]) == together(expected)).all()
            assert (labels == swept[row, :, level]).all()
            assert (noise == (expected < 0)).all()


@settings(max_examples=60)
@given(points(), st.sampled_from([0.5, 1.0]), st.sets(st.integers(1, 10), min_size=3, max_size=5))
def test_partitions_equal_scikit_learns(xy, step, counts):
    assert_as_sklearn(xy, step, 8, sorted(counts))


@pytest.mark.parametrize("frame", [0, 300])
def test_the_papers_whole_grid_equals_scikit_learn_on_a_flock(frame):
    xy = simulate_flock(seed=1, steps=300).poses[frame, :, :2].copy()
    assert_as_sklearn(xy, 1.0, 80, range(1, 11))


@pytest.mark.parametrize("side", [1, -1])
def test_a_contested_border_point_joins_the_cluster_found_first(side):
    arm = np.array([[1.0, 0], [1.5, 0], [2, 0], [2, 0]])
    xy = np.vstack([[[0, 0]], side * arm, -side * arm])
    assert dbscan(xy, 1.0, 4)[0].tolist() == [1] * 5 + [5] * 4
    assert_as_sklearn(xy, 1.0, 1, [4])


def test_a_large_frame_far_from_the_origin_equals_scikit_learn():
    xy = np.random.default_rng(0).uniform(0, 100, (1500, 2)) + np.array([5e5, 4e6])
    assert_as_sklearn(xy, 1.3, 3, [1, 4, 7])


@settings(max_examples=40)
@given(points())
def test_hulls_equal_qhulls(xy):
    xy = np.vstack([xy, [[0, 0], [1, 0], [0, 1]]])
    hulls = convex_hulls(np.vstack([xy, xy + 3]), np.repeat([4, 9], len(xy)))
    x, y = hulls[4].T
    assert (x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2 == pytest.approx(ConvexHull(xy).volume)
    assert hulls[9] == pytest.approx(hulls[4] + 3)


def test_a_point_and_a_line_have_hulls():
    hulls = convex_hulls(np.array([[5.0, 5], [0, 0], [2, 2], [1, 1]]), np.array([1, 2, 2, 2]))
    assert hulls[1].tolist() == [[5, 5]] and hulls[2].tolist() == [[0, 0], [2, 2]]
