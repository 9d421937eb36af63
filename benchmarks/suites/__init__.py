"""One module for each suite. Its `run(rig)` yields tables and targets."""
