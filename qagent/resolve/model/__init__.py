"""The resolver that asks a model."""
