# The hardest of the rough rallies: a large swarm of robots that turn slowly.
version: 1
motion: {max_turn: 0.125}
sensing: {noise: 2, delay: 1}
variation: {agents: [80, 120], leaders: [3, 5], constants: 0.1}
