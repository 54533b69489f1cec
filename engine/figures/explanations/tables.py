"""Scores as tables, for the screen and for a spreadsheet."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from engine.explain.checks.evidence import Assessment
from engine.explain.checks.ranking import scores_of
from engine.explain.result import Explanation, Scored
from engine.figures.explanations.names import part_name, part_title, walk_name
from engine.figures.explanations.scenes import Picture
from engine.graphs.arrays import Ints

PARTS: tuple[Scored, ...] = ("edges", "nodes", "features")


def strongest(explanation: Explanation, part: Scored) -> Ints:
    """Positions, by size of score whichever way it argues."""
    scores = scores_of(explanation, part)
    return np.argsort(-(np.abs(scores) if explanation.signed else scores), kind="stable")


def parts_with_scores(explanation: Explanation) -> list[Scored]:
    """Those that the method scored itself come first."""
    parts = dict.fromkeys((*explanation.scored, *PARTS))
    return [part for part in parts if len(scores_of(explanation, part))]


def score_frame(
    picture: Picture, part: Scored, most: int, assessment: Assessment | None = None
) -> pd.DataFrame:
    """The strongest parts by name, with their spread over seeds if that has been measured."""
    graph, explanation = picture.graph, picture.explanation
    positions = strongest(explanation, part)[:most]
    names = [part_name(graph, explanation, part, position) for position in positions.tolist()]
    frame = pd.DataFrame(
        {part_title(graph, part)[:-1]: names, "Score": scores_of(explanation, part)[positions]}
    )
    if assessment and assessment.seeds and assessment.part == part:
        frame["Spread"] = assessment.seeds.spread[positions]
    return frame


def export_frame(pictures: Sequence[Picture]) -> pd.DataFrame:
    """Every score, one a row. An edge has its source under `id`, and its target under `to`."""
    rows = []
    for picture in pictures:
        explanation = picture.explanation
        question = explanation.question
        asked = (str(question.target), explanation.class_name, question.versus, question.method)
        ids: dict[Scored, Sequence[tuple[str, str | None]]] = {
            "edges": explanation.edge_ends,
            "nodes": [(node_id, None) for node_id in explanation.node_ids],
            "features": [(name, None) for name in explanation.feature_names],
        }
        for part in PARTS:
            scores = scores_of(explanation, part)
            for position in strongest(explanation, part).tolist():
                name = part_name(picture.graph, explanation, part, position)
                named = (part[:-1], *ids[part][position], name)
                rows.append((*asked, question.seed, *named, float(scores[position])))
    headings = ["target", "class", "versus", "method", "seed", "part", "id", "to", "name", "score"]
    return pd.DataFrame(rows, columns=headings)


def walk_frame(picture: Picture) -> pd.DataFrame:
    walks = picture.explanation.walks
    routes = [walk_name(picture.graph, walk) for walk in walks]
    return pd.DataFrame({"Walk": routes, "Score": [walk.relevance for walk in walks]})
