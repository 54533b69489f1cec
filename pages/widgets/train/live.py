"""The Train page while a model trains: curves grow, and nodes change colour."""

from dataclasses import replace

import streamlit as st

from engine.figures import training as charts
from engine.figures.predictions import Predictions, label_scene, prediction_scene
from engine.figures.scene import Scene
from engine.training.progress import TrainingProgress
from engine.workspace.desk import Desk
from pages.widgets.charts import show_chart
from pages.widgets.jobs import REFRESH_SECONDS, training_bar
from pages.widgets.stage import STAGE_COLUMNS, stage
from pages.widgets.train.form import model_title


@st.fragment(run_every=REFRESH_SECONDS)
def live_training(desk: Desk) -> None:
    job = desk.training
    if job is None:
        st.rerun()
    progress = job.progress
    picture, side = st.columns(STAGE_COLUMNS, gap="medium")
    with picture:
        stage(desk, _scene(desk, progress))
    with side:
        with st.container(horizontal=True, vertical_alignment="center"):
            training_bar(f"**{model_title(desk.request.model)}**", job, progress)
            st.button("Cancel", on_click=desk.cancel_training)
        if progress is not None and progress.history:
            figure = charts.curves(progress.history, progress.task, progress.objective)
            show_chart(figure, "train/live")


def _scene(desk: Desk, progress: TrainingProgress | None) -> Scene:
    if progress is None or progress.predictions is None or desk.graph is not desk.training_graph:
        return label_scene(desk.shown)
    predictions = Predictions(progress.task, progress.objective, progress.predictions)
    scene = prediction_scene(desk.shown, predictions.within(desk.graph, desk.member))
    return replace(
        scene, caption=" · ".join(filter(None, [f"Epoch {len(progress.history)}", scene.caption]))
    )
