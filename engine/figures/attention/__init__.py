"""The pictures of the Attention page."""
