"""Writing flows: a browser to try steps in, the words for what a page shows, and a recorder."""
