"""What a check needs from outside the page."""
