"""What a worker's process, or the one that workers are forked from, imports first."""

import gc
from importlib import import_module

import psutil

from engine.threads import let_idle_threads_sleep

# A click is answered before any job, and a cold server paints before torch has loaded.
_process = psutil.Process()
_process.nice(psutil.BELOW_NORMAL_PRIORITY_CLASS if psutil.WINDOWS else _process.nice() + 5)
let_idle_threads_sleep()
for module in ("engine.workspace.preload", "engine.explain.checks.verdict", "captum.attr"):
    import_module(module)
gc.freeze()
