"""Flows that nobody wrote, from a diff or a changelog."""
