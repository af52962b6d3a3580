# 8 TurtleBot3 Burgers in an 8 x 6 m room. The origin is the middle of the room; x runs along its
# length and y to the left of x. Lengths are in metres, headings in radians from x toward y.
version: 1
scenario: lab
arena: {width: 8, height: 6}
goal: {x: 2.0, y: 1.0}
robots:
  - {name: tb1, model: burger, role: leader, pose: odometry, start: {x: -2.0, y: -1.0, heading: 0}}
  - {name: tb2, model: burger, role: leader, pose: odometry, start: {x: -2.0, y: -1.6, heading: 0}}
  - {name: tb3, model: burger, role: follower, pose: odometry, start: {x: -2.6, y: -0.7, heading: 0}}
  - {name: tb4, model: burger, role: follower, pose: odometry, start: {x: -2.6, y: -1.3, heading: 0}}
  - {name: tb5, model: burger, role: follower, pose: odometry, start: {x: -2.6, y: -1.9, heading: 0}}
  - {name: tb6, model: burger, role: follower, pose: odometry, start: {x: -3.2, y: -0.7, heading: 0}}
  - {name: tb7, model: burger, role: follower, pose: odometry, start: {x: -3.2, y: -1.3, heading: 0}}
  - {name: tb8, model: burger, role: follower, pose: odometry, start: {x: -3.2, y: -1.9, heading: 0}}
