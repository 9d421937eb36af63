"""The exit codes."""

DONE = 0
FAILED = 1
BAD_INPUT = 2
INTERRUPTED = 130
BY_DECISION = {"approved": 0, "rejected": 3, "incomplete": 4}
