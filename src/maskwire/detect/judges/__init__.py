"""Whether a value can be of the kind that its label says, and if not, the reason."""
