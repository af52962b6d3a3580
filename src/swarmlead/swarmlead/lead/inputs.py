"""What a leader can sense, by name. `steering.py` computes these in this order."""

INPUTS = (
    "goal_distance",  # in eight sensing ranges
    "goal_bearing",
    "centre_distance",  # of the agents in range, in sensing ranges
    "centre_bearing",
    "goal_ahead",  # the direction of the goal, fading to zero within about a sensing range
    "goal_left",
    "goal_nearness",  # 1 on the goal, fading to zero beyond about a sensing range
    "centre_ahead",
    "centre_left",
    "centre_goalward",  # the centre's offset toward the goal
    "neighbours",  # n / (n + 20)
    "flow_ahead",  # the neighbours' mean heading
    "flow_left",
    "flow_goalward",
)
PAPER_INPUTS = INPUTS[:4]
