"""The settings file: its shape, how it is read, and the panels that it describes."""
