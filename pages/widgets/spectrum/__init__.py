"""The panels of the Spectrum page."""
