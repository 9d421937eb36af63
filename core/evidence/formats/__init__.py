"""One reader for each format that is not plain text. Each is imported only when a file needs it."""
