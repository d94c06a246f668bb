"""Lowering, rendering, hashing and storing scripts."""
