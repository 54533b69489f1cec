"""Parts and predictions in the user's own words."""

from engine.explain.result import Explanation, Scored, Walk
from engine.graphs.naming import node_name
from engine.graphs.record import Graph
from engine.training.run import Objective
from engine.training.target import Target


def edge_name(graph: Graph, row: int) -> str:
    source, target = (node_name(graph, end) for end in graph.edges[:, row].tolist())
    kinds = graph.edge_types
    typed = kinds is not None and not graph.molecular and kinds.codes[row] >= 0
    kind = f" ({kinds.categories[kinds.codes[row]]})" if kinds and typed else ""
    return f"{source} {'→' if graph.directed else '–'} {target}{kind}"


def walk_name(graph: Graph, walk: Walk) -> str:
    return " → ".join(node_name(graph, row) for row in walk.node_rows)


def part_name(graph: Graph, explanation: Explanation, part: Scored, position: int) -> str:
    if part == "edges":
        return edge_name(graph, int(explanation.edge_rows[position]))
    if part == "nodes":
        return node_name(graph, int(explanation.node_rows[position]))
    return explanation.feature_names[position]


def part_title(graph: Graph, part: Scored) -> str:
    chemical = {"edges": "Bonds", "nodes": "Atoms"} if graph.molecular else {}
    return chemical.get(part, part.capitalize())


def target_rows(graph: Graph, target: Target) -> list[int]:
    """The target's node, or its two; none for a whole graph."""
    ids = target.link or (() if target.node is None else (target.node,))
    return [graph.node_row(node_id) for node_id in ids]


def target_name(graph: Graph, target: Target) -> str:
    names = [node_name(graph, row) for row in target_rows(graph, target)]
    if names:
        return f"{'node' if target.link is None else 'the pair'} {' – '.join(names)}"
    return f"{'molecule' if graph.molecular else 'graph'} {target.graph or graph.name}"


def say_reading(objective: Objective, reading: float) -> str:
    """A probability, or a predicted value."""
    if objective.kind == "regression":
        return f"{reading:.3g}"
    return {"100.0%": "over 99.9%", "0.0%": "under 0.1%"}.get(said := f"{reading:.1%}", said)


def headline(graph: Graph, objective: Objective, explanation: Explanation) -> str:
    question, said = explanation.question, say_reading(objective, explanation.prediction)
    if not explanation.scored:
        return f"What the model finds typical of {explanation.class_name} ({said})"
    subject = target_name(graph, question.target)
    if objective.kind == "regression":
        return f"Why {explanation.class_name} is {said} for {subject}"
    rival = "" if question.versus is None else f", and not {question.versus},"
    return f"Why {explanation.class_name} ({said}){rival} for {subject}"
