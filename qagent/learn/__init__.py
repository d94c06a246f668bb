"""Proposals for the config, and merging flows between branches."""
