"""Methods that switch parts of the input off, and watch the prediction."""
