"""How good the samples are."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from engine.figures.generation.charts import distributions, loss_curves, score_bars
from engine.generate.chemistry import Chemistry
from engine.generate.result import TrainedGenerator
from pages.widgets.charts import show_chart
from pages.widgets.generate.subject import Subject
from pages.widgets.stage import STAGE_HEIGHT
from pages.widgets.text import plain


def scores_view(_: Subject, trained: TrainedGenerator, picture: DeltaGenerator) -> None:
    score_summary(trained)
    steps = int(trained.recipe.options["steps"])
    show_chart(loss_curves(trained.history, steps, 170), "generate/curves")
    st.caption(
        f"Trained on {len(trained.examples.train):,} graphs in {trained.seconds:.0f} s on "
        f"{trained.device}. Kept step {trained.best_step:,}, for the lowest validation loss."
    )
    with picture:
        show_chart(distributions(trained, STAGE_HEIGHT), "generate/distributions")


def score_summary(trained: TrainedGenerator) -> None:
    examples = trained.examples
    st.space("xsmall")
    st.markdown(f"**{plain(trained.scores.verdict)}**")
    show_chart(score_bars(trained.scores), "generate/mmd")
    method = (
        f"MMD is a distance from the {len(examples.test):,} held-out graphs: shorter is better. "
        "The training set shows what real graphs score, and Erdős–Rényi graphs what chance does "
        "with the same sizes and densities."
    )
    st.caption(plain(" ".join([method, *examples.notes])))
    if trained.chemistry:
        _chemistry(trained.chemistry)


def _chemistry(found: Chemistry) -> None:
    passing = f"Of the real molecules, {found.training_validity:.0%} pass."
    metrics = (
        ("Valid", found.validity, f"Samples that RDKit accepts as molecules. {passing}"),
        ("Unique", found.uniqueness, "Distinct molecules, as a share of the valid samples."),
        ("Novel", found.novelty, "Distinct molecules that are not in the training set."),
    )
    for column, (name, share, meaning) in zip(st.columns(3), metrics, strict=True):
        column.metric(name, "–" if share is None else f"{share:.0%}", help=meaning)
