# Every model and pose source, and names that Gazebo cannot take as they are.
arena: {width: 5, height: 4}
goal: {x: 1.5, y: 1.0}
centre: {x: 10, y: 20, heading: 1}
robots:
  - {name: world, model: burger, role: leader, onboard: true, start: {x: -1.5, y: 1.0, heading: 1}}
  - {name: lab/waffle, model: waffle, start: {x: 0, y: 0, heading: -2}, topic: /elsewhere/odom}
  - {name: room, model: turtlebot4, start: {x: -1.5, y: -1.2}}
  - {name: seen, model: burger, pose: mocap, start: {x: 2.2, y: -1.0}}
  - {name: located, model: burger, pose: amcl, start: {x: 1.5, y: 1.5}}
