"""The practice run: scripted experts on the real engine, and the hints that go with it."""
