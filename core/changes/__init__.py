"""What is under review: a diff or a text, with its files, hunks and line numbers. Pure."""
