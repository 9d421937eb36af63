"""A discussion as pages for the reader."""
