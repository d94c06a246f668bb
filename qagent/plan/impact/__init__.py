"""Which flows a change can break."""
