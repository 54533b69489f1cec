"""Train a generator on a collection, and look at what it makes. The desk is left as it is."""

import streamlit as st

from engine.generate.declaration import GENERATORS
from engine.locations import app_folder
from pages.widgets.generate.drawing import complete_view
from pages.widgets.generate.gallery import samples_view, waiting_view
from pages.widgets.generate.playback import build_view, latent_view
from pages.widgets.generate.scores import scores_view
from pages.widgets.generate.subject import choose_subject, offer_full_training
from pages.widgets.side import side_panel
from pages.widgets.stage import STAGE_COLUMNS
from pages.widgets.switches import switch

_VIEWS = {
    "Samples": samples_view,
    "Build": build_view,
    "Latent": latent_view,
    "Complete": complete_view,
    "Scores": scores_view,
}


def render() -> None:
    st.html(app_folder() / "assets" / "generate-page.css")
    picture, side = st.columns(STAGE_COLUMNS, gap="medium")
    with side_panel(side):
        view = switch("View", list(_VIEWS), "generate/view")
        able = [
            one
            for one in GENERATORS
            if (view != "Latent" or one.latent) and (view != "Complete" or one.sequential)
        ]
        if subject := choose_subject(able, picture):
            attempt = subject.attempt()
            if attempt.trained is None:
                waiting_view(subject, attempt, picture)
            else:
                offer_full_training(subject.recipe)
                _VIEWS[view](subject, attempt.trained, picture)
