"""The panels of the Embeddings page."""
