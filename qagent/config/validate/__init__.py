"""What a config must be."""
