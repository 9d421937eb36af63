"""These modules carry out what planning says, while a discussion runs."""
