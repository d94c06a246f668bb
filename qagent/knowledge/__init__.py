"""What a team gives its model to draw on: notes, specialists, skills and MCP servers."""
