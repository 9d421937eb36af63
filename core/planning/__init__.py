"""What to do next, given a discussion, the breakers and the time. Pure."""
