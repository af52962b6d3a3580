"""Steer a swarm with learned leaders, and name the leaders of any swarm."""
