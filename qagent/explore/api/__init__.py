"""Look for bugs in an API, from its OpenAPI description."""
