"""Output for people to read."""
