# The lab with 12 Burgers: its room and goal grow so that each robot has as much floor.
version: 1
agents: 12
leaders: 2
steps: 3000
goal_radius: 184
policy: lab
arena: {width: 980, height: 735}
safety: {clearance: 26}
sensing: {noise: 0.5, delay: 1}
motion: {max_turn: 0.12, wheel_speed: 2.2, wheel_track: 16}
followers: {repulsion_radius: 80, orientation_radius: 120, attraction_radius: 200}
