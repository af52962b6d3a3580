"""Launch files and configuration of swarmlead."""
