"""The metrics, with their tables and plots."""
