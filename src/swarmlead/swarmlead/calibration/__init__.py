"""Simulated swarms with known leaders, and the training of the naming model on them."""
