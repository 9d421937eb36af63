"""What providers write when they fail: its shapes and its wordings."""
