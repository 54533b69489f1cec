"""DeepWalk (Perozzi, Al-Rfou and Skiena, 2014) and node2vec (Grover and Leskovec, 2016)."""

from dataclasses import dataclass, replace
from typing import Any

from engine.graphs.record import Graph
from engine.models.abilities import Embedder
from engine.models.declaration import Sizes
from engine.models.skipgram import SkipGram, WalkOptions
from engine.options import option


@dataclass(frozen=True)
class BiasedWalkOptions(WalkOptions):
    return_p: float = option(
        1.0, "Return parameter p", "Below 1, a walk tends to step back.", low=0.1, high=10
    )
    in_out_q: float = option(
        0.5, "In-out parameter q", "Below 1, a walk tends to move outwards.", low=0.1, high=10
    )


def _build_node2vec(options: BiasedWalkOptions, sizes: Sizes) -> SkipGram:
    return SkipGram(options, sizes, back=1 / options.return_p, away=1 / options.in_out_q)


def _refusal(graph: Graph) -> str | None:
    if graph.graph_count > 1:
        return "Vectors learned from walks belong to a single graph, and this is a collection."
    return None if graph.edge_count else "A random walk needs edges. Draw some first."


_LOSS = (
    r"L = -\sum_{u}\sum_{v \text{ near } u} "
    r"\log \frac{\exp(z_u^\top c_v)}{\sum_w \exp(z_u^\top c_w)}"
)

DEEPWALK: Embedder[Any] = Embedder(
    name="deepwalk",
    title="DeepWalk",
    rule=_LOSS,
    when_to_use="To embed or cluster one graph from its edges alone, with no features or labels.",
    options=WalkOptions,
    build=SkipGram,
    reach=lambda options: 0,
    uses=frozenset({"edges", "edge weights"}),
    tasks=frozenset({"cluster", "node"}),
    presets={
        "*": {"embedding_width": 128, "epochs": 30, "learning_rate": 0.01, "weight_decay": 0.0}
    },
    refusal=_refusal,
    is_lookup=True,
)

NODE2VEC = replace(
    DEEPWALK,
    name="node2vec",
    title="node2vec",
    rule=rf"\begin{{gathered}} {_LOSS} \\"
    r" P(t \to v \to x) \propto w_{vx} \cdot (1/p,\ 1,\ 1/q)_{d(t, x)} \end{gathered}",
    when_to_use="As DeepWalk, with walks that you steer to stay close to home or to roam.",
    options=BiasedWalkOptions,
    build=_build_node2vec,
)
