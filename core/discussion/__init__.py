"""What a discussion is: events, state, positions, verdict and prompts. Pure."""
