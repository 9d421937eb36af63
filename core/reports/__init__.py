"""A discussion as Markdown, HTML, JSON, logs and metrics, and transcripts read back in."""
