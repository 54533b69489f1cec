"""The watch that guards every browser test must itself notice trouble."""


def test_errors_and_exceptions_are_noticed(page, watch):
    page.goto("data:text/html,<p>Nothing yet</p>")
    page.evaluate("console.error('logged')")
    with page.expect_console_message(lambda message: "shown" in message.text):
        page.evaluate("""document.body.innerHTML = '<p data-testid="stException">shown</p>'""")
    assert "logged" in watch.problems[0]
    assert "Streamlit showed an exception: shown" in watch.problems[1]
    watch.problems.clear()
