"""Readers that use every word of a step, or decline it."""
