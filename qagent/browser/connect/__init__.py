"""Start or reach a browser, and lend it to workers."""
