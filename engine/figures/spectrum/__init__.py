"""The pictures of the Spectrum page."""
