"""Merge flows between branches."""
