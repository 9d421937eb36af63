"""Agendas without the engine: the file, the order of its items, and the sections of an output file."""
