"""Writing a benchmark's page."""

import os
import platform
from collections.abc import Iterable, Sequence
from importlib.metadata import version
from pathlib import Path

PAGES = Path(__file__).resolve().parents[1] / "docs" / "benchmarks"


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def met(is_met: bool) -> str:
    return "met" if is_met else "missed"


def gigabytes(size: float, decimals: int = 1) -> str:
    return f"{size / 1e9:.{decimals}f} GB"


def machine() -> str:
    return (
        f"{platform.machine()} {platform.system()} with {os.cpu_count()} cores, Python "
        f"{platform.python_version()}, torch {version('torch')}, PyG {version('torch_geometric')}"
    )


def write_page(name: str, *paragraphs: str) -> None:
    PAGES.mkdir(parents=True, exist_ok=True)
    (PAGES / f"{name}.md").write_text("\n\n".join(paragraphs) + "\n", encoding="utf-8")
