"""Defaults that several architectures share. All were chosen on validation data."""

from collections.abc import Mapping

from engine.options import Value

Preset = Mapping[str, Value]

WORD_COUNTS: Preset = {"dropout": 0.5, "input_dropout": 0.5}
WHOLE_GRAPHS: Preset = {"depth": 3, "dropout": 0.0, "normalisation": "batch"}
MOTIFS: Preset = {
    "depth": 3,
    "head": "all",
    "normalisation": "batch",
    "dropout": 0.0,
    "weight_decay": 0.0,
    "epochs": 400,
    "patience": 100,
}
FROM_DEGREES: Preset = {"derived_features": "degree"}
"""For models that cannot count neighbours, to which constant features say nothing."""
MOTIFS_FROM_DEGREES: Preset = {
    **MOTIFS,
    **FROM_DEGREES,
    "normalisation": "none",
    "residual": True,
    "epochs": 200,
    "patience": 50,
}


def on_citations(preset: Preset) -> dict[str, Preset]:
    return dict.fromkeys(("cora", "citeseer", "pubmed", "cora-ml"), preset)


def on_web_pages(preset: Preset) -> dict[str, Preset]:
    return dict.fromkeys(("texas", "cornell", "wisconsin"), preset)


def on_motifs(preset: Preset) -> dict[str, Preset]:
    return dict.fromkeys(("ba-shapes", "tree-cycles"), preset)
