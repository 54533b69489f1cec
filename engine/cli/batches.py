"""Where a command's many jobs run, and waiting for them."""

from __future__ import annotations

from contextlib import AbstractContextManager, closing
from typing import TYPE_CHECKING, Annotated, Any

import typer

from engine.cli.output import progress_bar

if TYPE_CHECKING:
    from engine.workspace.batch import Batch, Executor

ClusterAddress = Annotated[
    str | None,
    typer.Option("--cluster", metavar="ADDRESS", help="Run on this Dask scheduler's workers."),
]


def executor_at(address: str | None) -> AbstractContextManager[Executor]:
    """A cluster; with no address, worker processes on this machine."""
    from engine.workspace.cluster import Cluster
    from engine.workspace.workers import Workers

    return closing(Workers()) if address is None else closing(Cluster(address))


def finish(batch: Batch[Any], label: str) -> None:
    with progress_bar(label) as advance:
        while not batch.finished(0.2):
            advance(batch.progress)
    if batch.error:
        raise batch.error
