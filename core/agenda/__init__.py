"""An agenda is a file of questions, which run in order and write their reports to output files."""
