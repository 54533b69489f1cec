"""Architectures, and the parts from which they are built."""
