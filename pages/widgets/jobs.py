"""Waiting for a worker without freezing the page."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from engine.training.progress import TrainingProgress
from engine.workspace.batch import Batch
from engine.workspace.desk import Desk
from engine.workspace.workers import Job
from pages.widgets.text import plain

REFRESH_SECONDS = 0.5
GLANCE_SECONDS = 0.6
"""A result that comes within this time is shown with no progress bar before it."""


def ends_soon(job: Job[Any, Any]) -> bool:
    return job.finished(GLANCE_SECONDS)


def waiting_text(job: Job[Any, Any] | Batch[Any]) -> str | None:
    """The job's place in the queue, in words; None once it has a worker."""
    place = job.place
    if place is None:
        return None
    return "next in the queue" if place == 1 else f"number {place} in the queue"


@st.fragment(run_every=REFRESH_SECONDS)
def job_progress(
    job: Job[Any, Any] | Batch[Any], label: str, share: Callable[[Any], float] = float
) -> None:
    """A progress bar with a cancel button, which reruns the page when the job ends."""
    if job.finished():
        st.rerun()
    progress, text = job.progress, " · ".join(filter(None, [label, waiting_text(job)]))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.progress(0.0 if progress is None else min(share(progress), 1.0), text)
        st.button("Cancel", on_click=job.cancel, key=f"cancel/{label}")


@st.fragment(run_every=REFRESH_SECONDS)
def training_progress(desk: Desk) -> None:
    """For pages other than Train: says that a model is on its way, and reruns when it is here."""
    job = desk.training
    if job is None:
        st.rerun()
    training_bar(plain(f"Training {desk.request.model} on {desk.graph.name}"), job, job.progress)


def training_bar(
    label: str, job: Job[TrainingProgress, Any], progress: TrainingProgress | None
) -> None:
    if progress is not None:
        st.progress(progress.share, f"{label} · {progress.status}")
    elif job.finished():
        st.progress(1.0, f"{label} · saving")
    else:
        st.progress(0.0, f"{label} · {waiting_text(job) or 'starting'}")
