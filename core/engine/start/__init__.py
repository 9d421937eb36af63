"""These modules check and read everything that comes before the first call."""
