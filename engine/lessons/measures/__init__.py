"""What a lesson can measure. Adding a measure is one decorated function in this package."""

from engine.lessons.measures.declaration import Measure
from engine.registry import Registry

MEASURES = Registry(Measure, __name__, "measure")
