"""Small programs that the suites start and measure."""
