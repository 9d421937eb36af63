"""Experts that are reached over HTTP, one file for each protocol."""
