"""What `qagent test --watch` sees of the files, and which flows an edit of them affects."""
