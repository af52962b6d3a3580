# The rally: a few leaders bring a swarm to a goal on an open plane. All else is at its default.
version: 1
agents: 50
leaders: 2
