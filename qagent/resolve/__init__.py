"""Resolvers: they turn a step and a snapshot into actions or checks, and never touch the browser."""
