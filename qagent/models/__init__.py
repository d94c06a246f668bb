"""Clients for model providers, behind one protocol."""
