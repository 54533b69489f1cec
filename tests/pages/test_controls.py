import ast
import re
from pathlib import Path

from engine.lessons.controls import PAGE_CONTROLS
from engine.workspace.setups.setup import PAGES

CONTROLS = {"switch", "numbered", "choice", "counter", "amount"}


def keys_spelled_in_calls():
    for path in (Path(__file__).parents[2] / "pages").rglob("*.py"):
        for call in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(call, ast.Call) and ast.unparse(call.func) in CONTROLS:
                texts = (str(one.value) for one in call.args if isinstance(one, ast.Constant))
                yield from (
                    text for text in texts if re.fullmatch(rf"({'|'.join(PAGES)})/.+", text)
                )


def test_a_lesson_may_name_the_controls_that_the_pages_have():
    known = {f"{page}/{name}" for page in PAGES for name in PAGE_CONTROLS[page]}
    spelled = set(keys_spelled_in_calls())
    assert "spectrum/view" in spelled
    assert spelled <= known
