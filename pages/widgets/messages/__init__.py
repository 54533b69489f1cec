"""The panels of the Messages page."""
