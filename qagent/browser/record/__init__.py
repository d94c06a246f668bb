"""Record what a flow touches, for the planner."""
