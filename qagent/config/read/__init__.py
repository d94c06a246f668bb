"""From files to plain data."""
