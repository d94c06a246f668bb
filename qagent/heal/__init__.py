"""Fingerprints, and finding an element again."""
