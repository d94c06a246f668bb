"""Look for bugs with no model, as eight kinds of user."""
