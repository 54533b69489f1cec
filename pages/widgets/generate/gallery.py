"""Generated graphs beside real ones: while the generator trains, and once it is done."""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from engine.figures.generation.cards import Card, card
from engine.figures.generation.charts import loss_curves
from engine.generate.examples import Examples, examples_of
from engine.generate.result import TrainedGenerator
from engine.generate.train import PREVIEWS
from engine.graphs.writers.formats import file_stem
from engine.workspace.generation import Attempt
from engine.workspace.samples import sample_file
from pages.widgets.charts import show_chart
from pages.widgets.generate.cards import card_grid
from pages.widgets.generate.scores import score_summary
from pages.widgets.generate.subject import Subject
from pages.widgets.jobs import job_progress
from pages.widgets.switches import counter
from pages.widgets.text import plain

_REAL_SHOWN = 8
_LIVE_SECONDS = 1
_BLANK = Card('<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 130 84"/>', "…", None)

_examples = lru_cache(maxsize=4)(examples_of)


def samples_view(_: Subject, trained: TrainedGenerator, picture: DeltaGenerator) -> None:
    score_summary(trained)
    page = counter("Page of samples", 1, -(-len(trained.samples) // PREVIEWS), 1, "generate/page")
    _downloads(trained)
    first = (page - 1) * PREVIEWS
    shown = trained.samples[first : first + PREVIEWS]

    def watch(place: int) -> None:
        st.session_state.update({"generate/view": "Build", "generate/sample": first + place + 1})

    cards = [card(sample.shape, trained.examples.vocabulary) for sample in shown]
    with picture:
        _shelves("Click one to watch it being built", cards, trained.examples, page - 1, watch)


def waiting_view(subject: Subject, attempt: Attempt, picture: DeltaGenerator) -> None:
    """While it trains, or after it has stopped short."""
    recipe, job = subject.recipe, attempt.job
    examples = _examples(subject.collection, recipe.declaration.most_nodes, recipe.seed)
    every = _LIVE_SECONDS if job else None
    if job is not None:
        job_progress(job, f"Training {recipe.declaration.title}…", lambda now: now.share)
    elif attempt.error is None:
        st.rerun()
    else:
        st.warning(plain(attempt.error), icon=":material/info:")
        st.button("Train again", on_click=subject.restart, type="primary")
    st.fragment(_curves, run_every=every)(attempt)
    st.caption(
        f"{recipe.declaration.summary} It learns from {len(examples.train):,} graphs, and will be "
        f"scored against {len(examples.test):,} that it never sees."
    )
    with picture:
        st.fragment(_previews, run_every=every)(attempt, examples)


def _curves(attempt: Attempt) -> None:
    history = attempt.progress.history if attempt.progress else ()
    show_chart(loss_curves(history, int(attempt.recipe.options["steps"]), 300), "generate/live")


def _previews(attempt: Attempt, examples: Examples) -> None:
    progress = attempt.progress
    if progress is None:
        _shelves("Before training", [_BLANK] * PREVIEWS, examples)
    else:
        cards = [card(shape, examples.vocabulary) for shape in progress.samples]
        _shelves(f"After {progress.history[-1].step:,} steps", cards, examples)


def _shelves(
    hint: str,
    cards: Sequence[Card],
    examples: Examples,
    page: int = 0,
    on_click: Callable[[int], None] | None = None,
) -> None:
    made, real = st.columns((3, 2), gap="small")
    with made, st.container(gap="xsmall"):
        st.markdown(f"**Generated** &nbsp; :small[:gray[{hint}]]")
        numbers = [str(page * PREVIEWS + place + 1) for place in range(len(cards))]
        card_grid("made" if on_click else "waiting", numbers, cards, on_click)
    count = len(examples.train)
    rows = [(page * _REAL_SHOWN + place) % count for place in range(min(_REAL_SHOWN, count))]
    with real, st.container(gap="xsmall"):
        st.markdown("**Real** &nbsp; :small[:gray[From the training set]]")
        cards = [card(examples.train[row], examples.vocabulary, real=True) for row in rows]
        card_grid("real", [examples.train_ids[row] for row in rows], cards)


def _downloads(trained: TrainedGenerator) -> None:
    offers = {".json": f"All {len(trained.samples):,} as JSON"}
    if any(trained.smiles):
        offers[".smi"] = "The valid ones as SMILES"
    stem = file_stem(f"{trained.recipe.generator} samples of {trained.examples.name}")
    with st.container(horizontal=True, gap="xsmall"):
        for suffix, label in offers.items():
            content = partial(sample_file, trained, suffix)
            st.download_button(
                label, content, stem + suffix, on_click="ignore", icon=":material/download:"
            )
