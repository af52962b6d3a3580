"""The flock and the cluster observer as the paper states them, in plain NumPy and scikit-learn."""

import numpy as np
from sklearn.cluster import DBSCAN


def unit(vectors):
    length = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.divide(vectors, length, out=np.zeros_like(vectors), where=length > 1e-10)


def flock_step(positions, velocities, leaders, t, box=(800, 400)):
    """The positions and velocities at step `t`, from those at the step before."""
    leading = np.isin(np.arange(len(positions)), leaders)
    apart = positions[:, None] - positions[None]
    distance = np.linalg.norm(apart, axis=2)
    np.fill_diagonal(distance, np.inf)
    neighbours = (distance <= 30) & ~leading
    weights = neighbours + 500.0 * ((distance <= 60) & leading)
    total = weights.sum(axis=1, keepdims=True)
    means = weights / np.maximum(total, 1)

    def force(direction, acts):
        return unit(2 * unit(direction) - velocities) * acts

    alignment = force(means @ velocities, total > 0)
    cohesion = force(means @ positions - positions, total > 0)
    away = (apart * (neighbours / distance**2)[..., None]).sum(axis=1)
    separation = force(away, neighbours.any(axis=1, keepdims=True))
    acceleration = 0.5 * (alignment + 0.2 * cohesion + separation)
    acceleration[leading] = 0, 300 * np.sin(2 * np.pi * t / 400)
    velocities = 2 * unit(velocities + acceleration)
    positions = positions + velocities
    outside = (positions < 0) | (positions > box)
    positions = np.where(positions > box, np.multiply(2, box) - positions, abs(positions))
    return positions, np.where(outside, -velocities, velocities)


def sklearn_labels(xy, eps, min_points):
    """scikit-learn's labels, with a label of its own for each noise point."""
    labels = DBSCAN(eps, min_samples=min_points).fit_predict(xy)
    return np.where(labels < 0, -1 - np.arange(len(xy)), labels)


def together(labels):
    """Which pairs share a cluster: a partition, however it is numbered."""
    return labels[:, None] == labels[None]


def observe(frames, eps, min_points):
    """Yield each frame's labels and probabilities."""
    probability = None
    for xy in frames:
        labels = sklearn_labels(xy, eps, min_points)
        mates = together(labels)
        sizes = mates.sum(axis=1)
        probability = sizes / sizes.sum() if probability is None else mates @ probability / sizes
        yield labels, probability
