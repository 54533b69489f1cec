"""The options of training itself. `settings.training_option_names` says which apply where."""

from dataclasses import dataclass
from typing import Literal

from engine.graphs.derived import DerivedChoice
from engine.options import Options, option

SamplerChoice = Literal[
    "auto",
    "none",
    "fan-out",
    "neighbourhood",
    "random-walk",
    "walk-neighbourhood",
    "diffusion",
    "metropolis",
]


@dataclass(frozen=True)
class DataOptions(Options):
    """What models must share to be compared: the split, and how features are made."""

    split: Literal["auto", "random", "stratified", "scaffold"] = option(
        "auto",
        "Split",
        "Auto takes the data set's published split, if it has one. Stratified gives each part or "
        "fold the same mix of classes. Scaffold tests on molecules whose ring systems were not "
        "trained on.",
        rare=True,
    )
    validation_share: float = option(0.2, "Validation share", low=0, high=0.45, rare=True)
    test_share: float = option(0.2, "Test share", low=0, high=0.9, rare=True)
    split_seed: int = option(0, "Split seed", low=0, high=2**31 - 1, rare=True)
    folds: int = option(0, "Folds", "For cross-validation; 0 is off.", low=0, high=100, rare=True)
    fold: int = option(1, "Test fold", "Counted from 1.", low=1, high=100, rare=True)
    inductive: bool = option(
        False, "Unseen nodes", "Train without the held-out nodes and their edges.", rare=True
    )
    derived_features: DerivedChoice = option(
        "auto",
        "Features from structure",
        "Auto adds some only where the graph has none.",
        rare=True,
    )
    normalise_rows: bool = option(
        True, "Word counts sum to 1", "For data sets that are published that way.", rare=True
    )


@dataclass(frozen=True)
class BatchOptions(Options):
    drop_edge: float = option(
        0.0, "DropEdge", "The share of edges left out in each step.", low=0, high=0.95, rare=True
    )
    batch_size: int = option(
        64, "Batch size", "Graphs in one step.", low=1, high=1_000_000, rare=True
    )
    sampler: SamplerChoice = option(
        "auto", "Sampler", "Auto samples only a graph too large for one batch.", rare=True
    )
    batch_nodes: int = option(
        1024, "Seed nodes", "In one sampled batch.", low=1, high=100_000, rare=True
    )
    fan_out: int = option(
        10, "Fan-out", "The most neighbours that a node hears from.", low=1, high=1000, rare=True
    )


@dataclass(frozen=True)
class TrainingOptions(BatchOptions, DataOptions):
    epochs: int = option(200, "Epochs", "The most passes over the data.", low=1, high=100_000)
    learning_rate: float = option(0.01, "Learning rate", low=1e-7, high=10_000)
    optimiser: Literal["adam", "adamw", "rmsprop", "sgd"] = option("adam", "Optimiser", rare=True)
    weight_decay: float = option(5e-4, "Weight decay", low=0, high=10, rare=True)
    decay: Literal["all", "first-layer"] = option("all", "Decay applies to", rare=True)
    patience: int = option(
        50,
        "Patience",
        "Stop after this many epochs with no better validation result; 0 never stops early.",
        low=0,
        high=100_000,
        rare=True,
    )
    keep_best: Literal["loss", "score"] = option(
        "loss", "Keep the best", "The validation figure that picks the epoch to keep.", rare=True
    )
    consistency: float = option(
        0.0,
        "Consistency",
        "Pulls every node's classes under dropout towards a surer form of its classes without. "
        "Try 1 when few nodes have labels.",
        low=0,
        high=10,
        rare=True,
    )
    embedding_width: int = option(
        32, "Embedding width", "Numbers that the model gives each node.", low=1, high=1024
    )
    clusters: int = option(
        0, "Clusters", "0 takes the number of classes, or else a guess.", low=0, high=100
    )
    line_graph: bool = option(
        False, "On the line graph", "Pass messages between edges that touch, not between nodes."
    )
