from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from pages.widgets.text import plain


@given(
    st.lists(
        st.sampled_from(["**x**", "<b>", "[a](b)", "# ", "1. ", "`", "&amp;", "\\", "é", "\n"])
    )
)
def test_escaped_text_parses_as_nothing_but_itself(pieces):
    text = "".join(pieces)
    parsed = MarkdownIt().parse(plain(text))
    assert {token.type for token in parsed} <= {"paragraph_open", "inline", "paragraph_close"}
    spans = [span for token in parsed for span in token.children or ()]
    assert {span.type for span in spans} <= {"text"}
    assert "".join(span.content for span in spans).replace("\u2060", "") == " ".join(text.split())
