"""QAgent: browser tests written in plain words, compiled to Playwright specs."""
