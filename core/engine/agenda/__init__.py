"""Running an agenda: its plan, its schedule, its live board and its output files."""
