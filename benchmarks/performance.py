"""Measures everything that has a speed target, and writes the performance page.

    python -m benchmarks.performance [SECTION ...] [--device cuda]

Run it on an idle machine. Sections that are not named keep the text that the page has.
"""

import argparse
import re
from collections.abc import Callable

from benchmarks import classroom, large, latency, soak, speed
from benchmarks.page import PAGES, machine, write_page


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    sections: dict[str, Callable[[], str]] = {
        "pyg": lambda: f"## Against PyG, on {given.device}\n\n{speed.section(given.device)}",
        "browser": latency.section,
        "large": large.section,
        "classroom": classroom.section,
        "soak": soak.section,
    }
    parser.add_argument("sections", nargs="*", help=f"Of {', '.join(sections)}; by default all.")
    parser.add_argument("--device", default="cpu", help="For the comparison with PyG.")
    given = parser.parse_args()
    for name in given.sections or sections:
        _put(f"{sections[name]()}\n\nMeasured on {machine()}.")


def _put(section: str) -> None:
    """In place of the section that has the same heading, or else at the end."""
    page = PAGES / "performance.md"
    kept = re.split(r"\n(?=## )", page.read_text(encoding="utf-8"))[1:] if page.exists() else []
    by_heading = {one.partition("\n")[0]: one.strip() for one in [*kept, section]}
    has_gpu = any("on cuda" in heading for heading in by_heading)
    write_page(
        "performance",
        "# Performance",
        "`python -m benchmarks.performance` writes this page. It needs Chromium, Cora and "
        "Mutagenicity, and takes about 50 minutes. To measure a part, name it: `pyg`, `browser`, "
        "`large`, `classroom` or `soak`."
        + " The GPU path is unmeasured: `pyg --device cuda` adds its table."
        * (not has_gpu),
        *by_heading.values(),
    )


if __name__ == "__main__":
    main()
