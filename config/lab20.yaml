# The lab with 20 Burgers: its room and goal grow so that each robot has as much floor.
version: 1
agents: 20
leaders: 2
steps: 3000
goal_radius: 237
policy: lab
arena: {width: 1265, height: 949}
safety: {clearance: 26}
sensing: {noise: 0.5, delay: 1}
motion: {max_turn: 0.12, wheel_speed: 2.2, wheel_track: 16}
followers: {repulsion_radius: 80, orientation_radius: 120, attraction_radius: 200}
