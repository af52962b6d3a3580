"""The parts of the fleet bridge, and the checks behind `swarmlead doctor`."""
