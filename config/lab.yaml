# 8 TurtleBot3 Burgers in an 8 x 6 m room. A unit is 1 cm and a step is 0.1 s.
version: 1
agents: 8
leaders: 2
steps: 3000
policy: lab
arena: {width: 800, height: 600}
safety: {clearance: 26}
sensing: {noise: 0.5, delay: 1}
motion: {max_turn: 0.12, wheel_speed: 2.2, wheel_track: 16}
followers: {repulsion_radius: 80, orientation_radius: 120, attraction_radius: 200}
