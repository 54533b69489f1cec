"""The pictures of the Embeddings page."""
