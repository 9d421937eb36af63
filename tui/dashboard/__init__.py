"""The dashboard shows discussions in the terminal and turns keys into commands."""
