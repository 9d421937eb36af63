"""A first settings file, from what was found on the machine."""
