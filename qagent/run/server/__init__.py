"""What ran in the app's server: the collectors, and what is kept of their reports."""
