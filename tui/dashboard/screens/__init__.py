"""The dashboard's screens. Each is imported when it is first opened."""
