"""What the suites share: the server, clean processes, a terminal, and the figures."""
