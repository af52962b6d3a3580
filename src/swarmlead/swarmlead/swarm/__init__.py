"""How agents sense, decide and move."""
