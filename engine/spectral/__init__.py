"""Laplacians, their eigenpairs, and the Lanczos iteration."""
