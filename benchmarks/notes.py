"""Results noted on disk, so that an interrupted benchmark can go on."""

import json
from collections.abc import Callable
from typing import Any

from engine.locations import home_folder


def remembered(benchmark: str, name: str, work: Callable[[], object], resume: bool) -> Any:
    """The work's result as plain JSON; with `resume`, that of an earlier run if there is one."""
    path = home_folder() / "cache" / benchmark / f"{name}.json"
    if not (resume and path.exists()):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(work(), default=vars))
    return json.loads(path.read_text())
