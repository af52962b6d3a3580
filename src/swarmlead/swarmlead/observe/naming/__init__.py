"""Name the leaders of a swarm from positions alone."""
