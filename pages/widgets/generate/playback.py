"""To watch on the canvas: one sample being built, and a walk through the latent space."""

from dataclasses import replace

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from engine.figures.generation.cards import card
from engine.figures.generation.charts import chance_matrix, latent_map
from engine.figures.generation.construction import sample_scene
from engine.figures.generation.walk import STOPS, walk
from engine.figures.scene import Scene
from engine.generate.result import TrainedGenerator
from engine.graphs.layout import with_positions
from pages.widgets.canvas import graph_canvas
from pages.widgets.charts import show_chart
from pages.widgets.generate.cards import card_grid, editor_button, open_in_editor
from pages.widgets.generate.subject import Subject
from pages.widgets.stage import STAGE_HEIGHT
from pages.widgets.switches import choice, counter
from pages.widgets.text import plain


def build_view(_: Subject, trained: TrainedGenerator, picture: DeltaGenerator) -> None:
    index = counter("Sample", 1, len(trained.samples), 1, "generate/sample") - 1
    scene = sample_scene(trained, index)
    play(scene, picture)
    show_chart(chance_matrix(trained.samples[index]), "generate/chances")
    if trained.recipe.declaration.sequential:
        st.caption(
            "Each row is one node's turn, drawn from left to right. A chance depends on all the "
            f"draws before it. A node looks back at most {trained.outline.window} nodes."
        )
    else:
        st.caption("The whole matrix comes from one vector, so no edge can react to another.")
    if trained.smiles:
        written = trained.smiles[index]
        st.markdown(f":green[✓] {plain(written)}" if written else "RDKit rejects this molecule.")
    editor_button(scene.graph)


def latent_view(_: Subject, trained: TrainedGenerator, picture: DeltaGenerator) -> None:
    examples = trained.examples
    route = walk(trained, *_ends(trained))
    play(route.scene, picture)
    show_chart(latent_map(route, examples), "generate/map")
    stops = range(0, STOPS, 2)
    titles = [f"{stop / (STOPS - 1):.0%}" for stop in stops]
    shapes = [route.stops[stop].shape for stop in stops]
    clicked = card_grid("stops", titles, [card(one, examples.vocabulary) for one in shapes])
    st.caption(
        "Two real graphs are encoded, and each point on the line between them is decoded. "
        "Click one to open it in the editor."
    )
    if clicked is not None:
        graph = examples.vocabulary.graph_of(shapes[clicked], "")
        name = f"{route.scene.caption}, {titles[clicked]}"
        open_in_editor(with_positions(replace(graph, name=name)))


def play(scene: Scene, picture: DeltaGenerator) -> None:
    with picture:
        graph_canvas(scene, key="stage", height=STAGE_HEIGHT)


def _ends(trained: TrainedGenerator) -> tuple[int, int]:
    """At first, the smallest training graph and the largest."""
    examples = trained.examples
    by_size = np.argsort([shape.size for shape in examples.train], kind="stable").tolist()
    row_of = {examples.train_ids[row]: row for row in by_size}
    ids = list(row_of)

    def end(word: str, usual: str) -> int:
        def describe(graph_id: str) -> str:
            return f"{word} {graph_id} ({examples.train[row_of[graph_id]].size} nodes)"

        key = f"generate/{word.lower()}"
        return row_of[choice(word, ids, key, usual, describe, label_visibility="collapsed")]

    with st.container(horizontal=True, gap="xsmall", wrap=False):
        return end("From", ids[0]), end("To", ids[-1])
