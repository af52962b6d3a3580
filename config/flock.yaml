# The flock: one leader among 100 agents in an 800 x 400 box. All else is at its default.
version: 1
model: flock
agents: 100
leaders: 1
steps: 1000
