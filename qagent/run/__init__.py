"""Schedule, replay and discover flows. Emits events and prints nothing."""
