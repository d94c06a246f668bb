"""Launch a browser, observe a page, perform one action, evaluate one check."""
