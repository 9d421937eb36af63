"""What reviewers found: read from their answers, located in the change, and merged. Pure."""
