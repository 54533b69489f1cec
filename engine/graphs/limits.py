"""The largest input that is accepted, and the refusals for anything past it."""

from engine.errors import UserError

MEGABYTE = 2**20
MAX_BYTES = 500 * MEGABYTE
MAX_NODES = 1_000_000
MAX_EDGES = 10_000_000
MAX_COLUMNS = 20_000
MAX_CELLS = 250_000_000


def check_bytes(name: str, size: int, *, unpacked: bool = False) -> None:
    if size > MAX_BYTES:
        verb = "unpacks to" if unpacked else "holds"
        raise UserError(
            f"'{name}' {verb} more than the limit of {MAX_BYTES // MEGABYTE} MB. "
            "Load a part of the graph, or leave out columns that you do not need."
        )


def check_cells(name: str, count: int) -> None:
    """Empty cells take no room in a file, but they do in a table."""
    if count > MAX_CELLS:
        raise UserError(f"'{name}' is past the limit of {MAX_CELLS:,} cells. Load a part of it.")


def check_counts(name: str, *, nodes: int = 0, edges: int = 0, columns: int = 0) -> None:
    counts = (
        (nodes, MAX_NODES, "nodes"),
        (edges, MAX_EDGES, "edges"),
        (columns, MAX_COLUMNS, "columns"),
    )
    for count, limit, things in counts:
        if count > limit:
            raise UserError(
                f"'{name}' has {count:,} {things}, and the limit is {limit:,}. Load a part of it."
            )
