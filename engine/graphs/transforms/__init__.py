"""Changes to a whole graph. The nodes that remain keep their ids and positions."""

from engine.graphs.transforms.declaration import Transform
from engine.registry import Registry

TRANSFORMS = Registry(Transform, __name__, "transform")

__all__ = ["TRANSFORMS", "Transform"]
