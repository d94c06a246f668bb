"""Looks for the bugs and the flows that nobody wrote down."""
