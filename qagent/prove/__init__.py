"""Mutation testing for flows."""
