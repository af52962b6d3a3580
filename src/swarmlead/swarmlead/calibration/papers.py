"""The rally and the flock, with their constants varied."""

import math

import numpy as np

from swarmlead.calibration.cast import LEADER, Dice, Order, Swarm
from swarmlead.lead.policy import BASELINE, Policy, load_policy
from swarmlead.lead.rally import simulate
from swarmlead.scenario import load_scenario
from swarmlead.swarm.flock import simulate_flock
from swarmlead.swarm.flock_settings import PATHS

_SEEDS = 10**6, 2**62  # smaller seeds are left for measurements


def swarm_of(poses: np.ndarray, leaders: np.ndarray, speed: float, reach: float) -> Swarm:
    """A run of the rally or the flock, in steps."""
    roles = np.zeros(poses.shape[:2], np.int8)
    roles[:, leaders] = LEADER
    return Swarm((poses[..., 0] + 1j * poses[..., 1]).astype(complex) / speed, roles, reach / speed)


def flock(dice: Dice, order: Order) -> Swarm:
    """Reynolds' flock in a box, with a leader that ignores everyone."""
    side = 40 * math.sqrt(order.agents) * dice.between(0.7, 1.1)
    settings = {"width": 2 * side, "height": side, "path": PATHS[dice.random.integers(3)]}
    if dice.chance(0.5):
        settings |= {
            "acceleration": dice.scale(0.15, 0.8),
            "leader_radius": dice.between(30, 90),
            "leader_weight": dice.scale(3, 500),
            "cohesion_weight": dice.scale(0.1, 0.8),
            "period": dice.scale(150, 800),
            "turn": dice.scale(0.03, 0.3),
        }
    leaders = order.led * (dice.count(2, 4) if order.agents > 20 and dice.chance(0.12) else 1)
    seed = int(dice.random.integers(*_SEEDS))
    run = simulate_flock(
        seed=seed, agents=order.agents, steps=order.steps - 1, leaders=leaders, flock=settings
    )
    return swarm_of(run.poses, run.leaders, 2, run.scenario.flock.leader_radius)


def rally(dice: Dice, order: Order) -> Swarm:
    """Zonal followers, led to a goal by the champion, a mutant of it, or the baseline."""
    lab = order.agents <= 14 and dice.chance(0.8)
    leaders = dice.count(1, max(order.agents // 4, 1)) if dice.chance(0.6) else 2
    scenario = load_scenario(
        "lab" if lab else "rally",
        agents=order.agents,
        leaders=order.led * min(leaders, order.agents // 3),
        steps=order.steps - 1,
        followers={"speed_variation": dice.between(0.1, 0.7) * dice.chance(0.5)},
        variation={"constants": 0.3 * dice.chance(0.4), "noise": dice.maybe(0.2, 0.3, 2)},
    )
    policy = load_policy(None, scenario)
    if dice.chance(0.15):
        policy = BASELINE
    elif dice.chance(0.35):
        weights = policy.weights()
        weights += dice.scale(0.05, 0.4) * weights.std() * dice.scatter(len(weights)).real
        policy = Policy.from_weights(policy.inputs, weights)
    run = simulate(scenario, policy, seed=int(dice.random.integers(*_SEEDS)))
    return swarm_of(run.poses, run.leaders, 2, scenario.followers.attraction_radius)
