"""The SQLite file: its format, its connections and its commits."""
