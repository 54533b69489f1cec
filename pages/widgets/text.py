"""Keeps users' text as text in the many Streamlit elements that read Markdown."""

import re

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Emoji codes, icons, links and arrows are recognised after escapes are undone.
_STILL_ACTIVE = re.compile(r":(?=[^\s])|@|www(?=\.)|[<>-](?=[>=-])", re.IGNORECASE)
_WORD_JOINER = "\u2060"


def plain(text: str) -> str:
    """Markdown that shows exactly this text, on one line."""
    parted = _STILL_ACTIVE.sub(rf"\g<0>{_WORD_JOINER}", " ".join(text.split()))
    return _PUNCTUATION.sub(r"\\\g<0>", parted)
