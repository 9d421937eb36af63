"""The editor of panels."""
