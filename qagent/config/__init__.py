"""Load and validate qagent.json, and resolve its placeholders."""
