"""Serves QAgent to a host agent over MCP. The host takes the place of a model, so no key is needed."""
