"""Experts that are programs on this machine."""
