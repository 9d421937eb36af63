"""What lets several processes share one store: locks, claims, commands and breakers."""
