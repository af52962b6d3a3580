"""Gazebo worlds, robot models and bridge configuration for swarmlead."""
