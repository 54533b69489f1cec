"""Keeps threaded work quick on a machine that is also doing something else."""

import os


def let_idle_threads_sleep() -> None:
    """OpenMP reads this once, so it has to come before torch is imported.

    Its threads otherwise spin while they wait for each other. With one core taken by another
    program, that makes a sampled step on a large graph over ten times slower.
    """
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
