"""Run a flow from its words, and record what was done as a script."""
