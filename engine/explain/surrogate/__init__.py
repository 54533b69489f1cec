"""Methods that fit a simple model to the network, and read that."""
