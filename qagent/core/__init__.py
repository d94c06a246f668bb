"""Plain data and pure helpers that every other package shares."""
