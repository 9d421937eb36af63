"""The command line starts or steers one discussion here, follows it, and prints its result."""
