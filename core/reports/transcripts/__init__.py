"""Discussions that were held elsewhere, from a file's text to events for the one fold."""
