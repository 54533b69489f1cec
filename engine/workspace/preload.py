"""Importing this does the slow importing, so that no click and no job has to."""

from engine.explain import explain  # noqa: F401
from engine.explain.declaration import EXPLAINERS
from engine.models.declaration import ARCHITECTURES
from engine.training import train  # noqa: F401
from engine.training.task import TASKS

for registry in (ARCHITECTURES, TASKS, EXPLAINERS):
    list(registry)
