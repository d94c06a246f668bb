"""What changed: in git, in a patch, on the web."""
