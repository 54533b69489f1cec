"""A comparison's plot and table."""

import streamlit as st

from engine.figures.comparison import result_frame, spread_plot
from engine.workspace.archive import same_content
from engine.workspace.desk import Desk
from pages.widgets.charts import show_chart
from pages.widgets.jobs import job_progress
from pages.widgets.text import plain


def results_panel(desk: Desk) -> None:
    comparison = desk.comparison
    if comparison is None:
        st.caption(
            "Each model trains once for each seed, all on one split, beside a network that "
            "sees only the features. A gap smaller than the spread over seeds means little."
        )
        return
    batch = comparison.batch
    if not batch.finished():
        job_progress(batch, f"Training {len(comparison.trials)} models")
        return
    if batch.error:
        st.error(plain(str(batch.error)), icon=":material/error:")
    if not same_content(comparison.graph, desk.graph):
        st.info("The graph has changed since this comparison. Compare again to update it.")
    elif desk.run and not comparison.shares_split_with(desk.run):
        st.info("The current run has another task or split. Compare again to use that one.")
    if batch.progress < 1:
        st.caption(f"Partial: stopped after {batch.progress:.0%} of the runs.")
    if results := comparison.results:
        show_chart(spread_plot(results, comparison.swept_option), "compare/spread")
        st.dataframe(result_frame(results), hide_index=True, row_height=28)
