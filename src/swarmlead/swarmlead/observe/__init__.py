"""Who leads a swarm, from positions alone."""
