"""The journal in SQLite, and the tables that are derived from it."""
