"""What each layer of a trained network did: messages, coefficients and aggregates."""
