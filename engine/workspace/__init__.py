"""Saved graphs and runs, jobs in worker processes, and each user's current work."""
