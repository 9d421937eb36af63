"""The screen of an agenda."""
