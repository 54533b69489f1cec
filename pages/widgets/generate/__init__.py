"""The panels of the Generate page."""
