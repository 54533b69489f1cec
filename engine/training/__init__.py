"""Tasks, splits, metrics and the training loop. `run` holds the result, and needs no torch."""
