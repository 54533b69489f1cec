"""To and from the graphs of other libraries."""

from engine.graphs.convert.networkx_graphs import from_networkx, to_networkx
from engine.graphs.convert.pyg_data import from_pyg, to_pyg

__all__ = ["from_networkx", "from_pyg", "to_networkx", "to_pyg"]
