"""Proposals for the config."""
