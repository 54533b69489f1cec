"""Long runs that measure accuracy and speed, and write their pages under docs/benchmarks/."""
