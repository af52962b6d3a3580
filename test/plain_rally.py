"""The rally as its equations read, in float64 NumPy, to check the kernel against."""

import numpy as np


def wrap(angle):
    return (angle + np.pi) % (2 * np.pi) - np.pi


def unit(angle):
    return np.stack([np.cos(angle), np.sin(angle)], -1)


def bearing(vector, heading):
    return wrap(np.arctan2(vector[1], vector[0]) - heading) if np.any(vector) else 0.0


def follower_turn(poses, agent, zones, priority=False):
    others = np.delete(poses, agent, axis=0)
    offsets = others[:, :2] - poses[agent, :2]
    distance = np.linalg.norm(offsets, axis=1)
    toward = offsets / distance[:, None]
    near = distance < zones.repulsion_radius
    middle = ~near & (distance < zones.orientation_radius)
    far = ~near & ~middle & (distance < zones.attraction_radius)
    want = -zones.repulsion_weight * toward[near].sum(0)
    if not (priority and near.any()):
        want += zones.orientation_weight * unit(others[middle, 2]).sum(0)
        want += zones.attraction_weight * toward[far].sum(0)
    return bearing(want, poses[agent, 2])


def leader_inputs(poses, agent, goal, reach):
    others, heading = np.delete(poses, agent, axis=0), poses[agent, 2]
    seen = others[np.linalg.norm(others[:, :2] - poses[agent, :2], axis=1) < reach]
    centre = (seen[:, :2].mean(0) - poses[agent, :2]) / reach if len(seen) else np.zeros(2)
    flow = unit(seen[:, 2]).mean(0) if len(seen) else np.zeros(2)
    to_goal = (goal - poses[agent, :2]) / reach
    nearness = 1 / np.sqrt(1 + to_goal @ to_goal)
    way, ahead, left = to_goal * nearness, unit(heading), unit(heading + np.pi / 2)
    return {
        "goal_distance": np.linalg.norm(to_goal) / 8,
        "goal_bearing": bearing(to_goal, heading),
        "centre_distance": np.linalg.norm(centre),
        "centre_bearing": bearing(centre, heading),
        "goal_ahead": way @ ahead,
        "goal_left": way @ left,
        "goal_nearness": nearness,
        "centre_ahead": centre @ ahead,
        "centre_left": centre @ left,
        "centre_goalward": centre @ way,
        "neighbours": len(seen) / (len(seen) + 20),
        "flow_ahead": flow @ ahead,
        "flow_left": flow @ left,
        "flow_goalward": flow @ way,
    }


def leader_command(policy, inputs):
    if not policy.hidden:
        return 1.0, inputs["goal_bearing"]
    hidden = np.arctan(np.array(policy.hidden) @ [*(inputs[name] for name in policy.inputs), 1])
    a, b = np.array(policy.output) @ [*hidden, 1]
    return 1 + 2 * np.arctan(a) / np.pi, 2 * np.arctan(b)


def step(scenario, policy, poses, leaders, goal):
    zones, most = scenario.followers, scenario.motion.max_turn
    commands = np.array(
        [
            leader_command(policy, leader_inputs(poses, agent, goal, zones.attraction_radius))
            if agent in leaders
            else (2.0, follower_turn(poses, agent, zones, zones.rule == "priority"))
            for agent in range(len(poses))
        ]
    )
    heading = wrap(poses[:, 2] + np.clip(commands[:, 1], -most, most))
    return np.column_stack([poses[:, :2] + commands[:, :1] * unit(heading), heading])
