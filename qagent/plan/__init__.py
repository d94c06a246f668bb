"""What to run: the changelog, the flows that it affects, and flows inferred from it."""
