"""The form for a new discussion."""
