"""Who made a data set."""

from urllib.parse import quote, urlsplit

import streamlit as st

from engine.graphs.record import Source
from pages.widgets.text import plain


def show_credit(source: Source) -> None:
    text = plain(source.credit)
    # An uploaded file can name any address, so the link shows where it leads.
    if source.address.startswith(("https://", "http://")):
        address = quote(source.address, safe=":/?=&#%~")
        text += f" · [{plain(urlsplit(address).netloc)}]({address})"
    st.caption(text)
