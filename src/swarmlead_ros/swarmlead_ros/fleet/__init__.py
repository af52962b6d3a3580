"""The parts of the fleet bridge, and the doctor."""
