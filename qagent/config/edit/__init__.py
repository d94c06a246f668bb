"""Change a person's config, and leave the rest of it as it is."""
