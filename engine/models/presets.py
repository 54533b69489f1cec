"""Defaults that several architectures share, and named recipes. Validation data chose them all."""

from collections.abc import Mapping
from dataclasses import dataclass

from engine.options import Value

Preset = Mapping[str, Value]

WORD_COUNTS: Preset = {"dropout": 0.5, "input_dropout": 0.5}
_WEB_PAGES: Preset = {"dropout": 0.5, "normalise_rows": False, "weight_decay": 5e-3}
_STRUCTURE: Preset = {"depth": 3, "dropout": 0.0, "normalisation": "batch"}
_MOTIFS: Preset = {"head": "all", "weight_decay": 0.0, "epochs": 400, "patience": 100}
_DEGREES: Preset = {"derived_features": "degree"}
_MOTIFS_FROM_DEGREES: Preset = {
    **_MOTIFS,
    **_DEGREES,
    "normalisation": "none",
    "residual": True,
    "epochs": 200,
    "patience": 50,
}


def usual_presets(
    citations: Preset, structure: Preset | None = None, counts_neighbours: bool = True
) -> dict[str, Preset]:
    """Presets for a `Stack`, given its own changes for citation graphs and for structural tasks.

    Constant features say nothing to a model that cannot count neighbours, so it gets degrees.
    """
    structure = {**_STRUCTURE, **(structure or {})}
    motifs = {**structure, **(_MOTIFS if counts_neighbours else _MOTIFS_FROM_DEGREES)}
    return {
        "graph": structure,
        "digits": {"epochs": 40},
        "ba-2motifs": {"epochs": 30, **({} if counts_neighbours else _DEGREES)},
        **dict.fromkeys(("cora", "citeseer", "pubmed", "cora-ml"), citations),
        **dict.fromkeys(("texas", "cornell", "wisconsin"), _WEB_PAGES),
        **dict.fromkeys(("ba-shapes", "tree-cycles"), motifs),
    }


@dataclass(frozen=True)
class NamedPreset:
    """A model with options that beat its defaults on one data set. Users ask for it by name."""

    title: str
    summary: str
    dataset: str
    model: str
    changes: Preset


NAMED_PRESETS = {
    "cora-best": NamedPreset(
        title="Best on Cora",
        summary="A deeper GCN, trained to agree with its own guesses on nodes with no label.",
        dataset="cora",
        model="gcn",
        changes={
            "consistency": 1.0,
            "depth": 3,
            "width": 64,
            "input_dropout": 0.8,
            "learning_rate": 0.02,
            "weight_decay": 2e-4,
            "decay": "all",
            "epochs": 400,
            "patience": 150,
            "keep_best": "score",
        },
    )
}
