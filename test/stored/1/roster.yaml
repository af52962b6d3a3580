version: 1
arena: {width: 8, height: 6}
goal: {x: 2, y: 1}
robots:
  - {name: tb1, model: burger, role: leader, start: {x: -2.0, y: -1.0, heading: 0.5}}
  - {name: tb2, model: waffle, pose: mocap, start: {x: -2.8, y: -0.5, heading: 0}}
