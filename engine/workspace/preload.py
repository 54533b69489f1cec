"""Importing this does the slow importing, so that no click and no job has to.

A first visit waits for it, so scikit-learn, which few jobs need, is imported where it is used.
"""

import gc
from importlib import import_module

# Collections would take a fifth of the time, and each later one 0.4 s to walk what is loaded here.
gc.disable()
try:
    from engine.explain.declaration import EXPLAINERS
    from engine.models.architectures.gcn import GCNLayer
    from engine.models.declaration import ARCHITECTURES
    from engine.training.task import TASKS

    for registry in (ARCHITECTURES, TASKS, EXPLAINERS):
        list(registry)
    import_module("engine.training.train")
    # PyG writes and compiles a layer's `propagate` when a process first makes one.
    GCNLayer(1, 1)
finally:
    gc.freeze()
    gc.enable()
