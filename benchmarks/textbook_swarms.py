"""Well-known models in their usual form, sharing no code with the swarms that train the namer.

Each takes a generator and a number of leaders, who are the first agents, and returns complex
positions of shape (step, agent).
"""

import numpy as np

STEPS = 600


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.abs(vectors), 1e-12)


def _normal(random: np.random.Generator, *shape: int) -> np.ndarray:
    return random.normal(size=shape) + 1j * random.normal(size=shape)


def _pairs(places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    offsets = places[None] - places[:, None]
    return offsets, np.abs(offsets) + np.diag(np.full(len(places), np.inf))


def _course(random: np.random.Generator, turn: float) -> np.ndarray:
    return np.exp(1j * (random.uniform(0, 7) + np.cumsum(random.normal(0, turn, STEPS))))


def vicsek(random: np.random.Generator, leaders: int) -> np.ndarray:
    """40 agents on a torus take their neighbours' mean heading; the leader counts as any other."""
    places, heading = random.uniform(0, 5, (40, 2)) @ [1, 1j], _unit(_normal(random, 40))
    course, track = _course(random, 0.05), []
    for step in range(STEPS):
        offsets, _ = _pairs(places)
        near = np.hypot((offsets.real + 2.5) % 5 - 2.5, (offsets.imag + 2.5) % 5 - 2.5) < 1
        heading = _unit(near @ heading) * np.exp(1j * random.uniform(-0.25, 0.25, 40))
        heading[:leaders] = course[step]
        places = places + 0.05 * heading
        track.append(places.real % 5 + 1j * (places.imag % 5))
    return np.array(track)


def couzin(random: np.random.Generator, leaders: int) -> np.ndarray:
    """30 agents, of which three for each leader prefer a direction with weight 0.5."""
    places, heading, track = 1.5 * _normal(random, 30), _unit(_normal(random, 30)), []
    course = _course(random, 0.01)
    for step in range(STEPS):
        offsets, distances = _pairs(places)
        away = -(_unit(offsets) * (distances < 1)).sum(axis=1)
        social = ((_unit(offsets) + heading) * (distances < 6)).sum(axis=1) + heading
        wish = _unit(np.where(away != 0, away, social))
        wish[: 3 * leaders] += 0.5 * course[step]
        turn = np.angle(wish / heading) + random.normal(0, 0.05, 30)
        heading = heading * np.exp(1j * np.clip(turn, -0.4, 0.4))
        places = places + 0.2 * heading
        track.append(places)
    return np.array(track)


def cucker_smale(random: np.random.Generator, leaders: int) -> np.ndarray:
    """20 agents relax to each other's velocities; the leader has a will of its own."""
    places, velocity, track = 2 * _normal(random, 20), 1 + 0.5 * _normal(random, 20), []
    course = _course(random, 0.04)
    for step in range(STEPS):
        weights = (1 + _pairs(places)[1] ** 2) ** -0.3
        weights[:, :leaders] *= 5
        velocity = velocity + 0.02 * (weights @ velocity - weights.sum(axis=1) * velocity)
        velocity += 0.02 * _normal(random, 20)
        velocity[:leaders] = course[step]
        places = places + 0.1 * velocity
        track.append(places)
    return np.array(track)


def boids(random: np.random.Generator, leaders: int) -> np.ndarray:
    """30 boids with speed limits; the leader seeks one waypoint after another."""
    places, velocity, track = 30 * _normal(random, 30), _normal(random, 30), []
    waypoints = 300 * _normal(random, STEPS)
    for step in range(STEPS):
        offsets, distances = _pairs(places)
        near = (distances < 75) * np.where(np.arange(30) < leaders, 8.0, 1.0)
        pull = (near * (0.005 * offsets + 0.08 * (velocity - velocity[:, None]))).sum(axis=1)
        pull = pull / np.maximum(near.sum(axis=1), 1) - 0.02 * (offsets * (distances < 12)).sum(1)
        seek = 2 * _unit(waypoints[step // 120] - places) - velocity
        velocity += np.where(np.arange(30) < leaders, 0.05 * seek, pull + 0.1 * _normal(random, 30))
        velocity = _unit(velocity) * np.clip(np.abs(velocity), 1, 3)
        places = places + velocity
        track.append(places)
    return np.array(track)


def strombom(random: np.random.Generator, leaders: int) -> np.ndarray:
    """A dog collects 25 sheep and drives them. Without it, they only graze."""
    sheep, heading, track = 15 * _normal(random, 25), _unit(_normal(random, 25)), []
    dog = 70 * _unit(_normal(random, 1))[:leaders]
    goal = 500 * _unit(_normal(random))
    for _ in range(STEPS // 2):
        offsets, distances = _pairs(sheep)
        away = _unit(-(_unit(offsets) * (distances < 2)).sum(axis=1))
        nearest = np.take_along_axis(offsets, np.argsort(distances)[:, :18], axis=1).mean(axis=1)
        from_dog = sheep - dog[0] if leaders else np.full(25, 1e9)
        scared = np.abs(from_dog) < 65
        wish = 0.5 * heading + 2 * away + 0.3 * _unit(_normal(random, 25))
        heading = _unit(wish + scared * (1.05 * _unit(nearest) + _unit(from_dog)))
        sheep = sheep + heading * (scared | (random.random(25) < 0.05))
        centre = sheep.mean()
        far = sheep[np.abs(sheep - centre).argmax()]
        post = centre + 10 * _unit(centre - goal)
        if abs(far - centre) > 2 * 25 ** (2 / 3):
            post = far + 2 * _unit(far - centre)
        if np.abs(from_dog).min() > 6:
            dog = dog + 1.5 * _unit(_unit(post - dog) + 0.3 * _unit(_normal(random)))
        track.append(np.r_[dog, sheep])
    return np.array(track)


def social_force(random: np.random.Generator, leaders: int) -> np.ndarray:
    """A tour: 12 walkers keep their distance and go after a guide, or else stay together."""
    places, velocity, track = 1.5 * _normal(random, 12), np.zeros(12, complex), []
    course = _course(random, 0.05) * (np.sin(np.arange(STEPS) / 40) > -0.7)
    speeds = random.normal(1.4, 0.15, 12)
    for step in range(STEPS):
        offsets, distances = _pairs(places)
        target = (places[0] if leaders else places.mean()) - places
        wish = speeds * _unit(target) * np.clip(np.abs(target) - 1.5, 0, 1)
        wish[:leaders] = 1.1 * course[step]
        push = -(_unit(offsets) * 3 * np.exp((0.5 - distances) / 0.3)).sum(axis=1)
        velocity = velocity + 0.1 * (2 * (wish - velocity) + push + _normal(random, 12))
        places = places + 0.1 * velocity
        track.append(places)
    return np.array(track)


# Each model, with how many agents lead in it.
MODELS = {
    "Vicsek": (vicsek, 1),
    "Couzin, informed": (couzin, 3),
    "Cucker-Smale": (cucker_smale, 1),
    "boids": (boids, 1),
    "Strömbom": (strombom, 1),
    "social force": (social_force, 1),
}
