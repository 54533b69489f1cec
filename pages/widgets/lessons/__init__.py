"""The pieces of the Lessons page."""
