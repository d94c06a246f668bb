"""Look for bugs with a model, on missions."""
