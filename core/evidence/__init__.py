"""Files, diffs, pages and tool results, turned into numbered sources."""
