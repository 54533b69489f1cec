"""An explanation and its verdict, as the command line's JSON holds them."""

from dataclasses import asdict
from typing import Any

from engine.explain.checks.evidence import LEVEL, Assessment, Curve, Trial
from engine.figures.explanations.scenes import Picture
from engine.figures.explanations.tables import strongest
from engine.figures.explanations.wording import method_notes
from engine.graphs.record import Graph

Document = dict[str, Any]


def explanation_document(picture: Picture) -> Document:
    explanation = picture.explanation
    ends, fit, found = explanation.edge_ends, explanation.fit, explanation.counterfactual
    document: Document = {
        "target": str(explanation.question.target),
        "class": explanation.class_name,
        "quantity": explanation.quantity,
        "prediction": explanation.prediction,
        "edges": [
            {"source": ends[row][0], "target": ends[row][1], "score": explanation.edge_scores[row]}
            for row in strongest(explanation, "edges")
        ],
        "nodes": [
            {"id": explanation.node_ids[row], "score": explanation.node_scores[row]}
            for row in strongest(explanation, "nodes")
        ],
        "features": [
            {"name": explanation.feature_names[row], "score": explanation.feature_scores[row]}
            for row in strongest(explanation, "features")
        ],
        "partial": explanation.partial,
        "notes": list(method_notes(explanation, picture.objective)),
    }
    if fit is not None:
        document["fit"] = {"measure": fit.measure, "quality": fit.quality, "chance": fit.chance}
    if explanation.walks:
        document["walks"] = [
            {"nodes": walk.node_ids, "relevance": walk.relevance} for walk in explanation.walks
        ]
    if found is not None:
        document["counterfactual"] = {
            "deleted": _edges(picture.graph, list(found.edge_rows)),
            "flipped": found.flipped,
            "fewest": found.fewest,
            "class": found.new_class,
            "prediction": found.new_prediction,
        }
    if (grown := explanation.grown) is not None:
        nodes = zip(grown.node_ids, grown.display_names, strict=True)
        document["graph"] = {
            "nodes": [{"id": node_id, "name": name} for node_id, name in nodes],
            "edges": _edges(grown, list(range(grown.edge_count))),
        }
    return document


def assessment_document(assessment: Assessment | None) -> Document:
    if assessment is None:
        return {"verdict": None}
    seeds, blind = assessment.seeds, assessment.randomisation
    return {
        "verdict": assessment.verdict,
        "reason": assessment.sentence,
        "caveat": assessment.caveat,
        "evidence": {
            "rests_on": assessment.part,
            "level": LEVEL,
            "tests": {trial.part: _trial(trial) for trial in assessment.trials},
            "seeds": seeds and {"seeds": seeds.seeds, "overlaps": seeds.overlaps},
            "random_weights": blind and asdict(blind) | {"changed": blind.changed},
        },
    }


def _trial(trial: Trial) -> Document:
    return {
        "p_value": trial.p_value,
        "random_rankings": trial.random_count,
        "gap": trial.gap,
        "distance_gap": trial.distance_gap,
        "top": trial.fidelity.top,
        "fidelity_plus": trial.fidelity.plus,
        "fidelity_minus": trial.fidelity.minus,
        "sparsity": trial.fidelity.sparsity,
        "sizes": trial.sizes,
        "deletion": _curve(trial.deletion),
        "insertion": _curve(trial.insertion),
    }


def _curve(curve: Curve) -> Document:
    band = dict(zip(("random_low", "random_median", "random_high"), curve.random, strict=True))
    return {"explained": curve.explained, "distance": curve.distance, **band}


def _edges(graph: Graph, rows: list[int]) -> list[Document]:
    ids = graph.node_ids
    return [{"source": ids[one], "target": ids[other]} for one, other in graph.edges.T[rows]]
