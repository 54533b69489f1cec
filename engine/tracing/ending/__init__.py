"""What follows the last layer on the nodes: pooling, the readout, the head and the answer."""
