"""Whether an explanation can be trusted."""
