"""Links, the script behind a run, and presentation mode."""
