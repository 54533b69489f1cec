"""Refuses dense work that would not fit, before anything is allocated."""

from engine.errors import UserError

DENSE_LIMIT_BYTES = 2 * 1024**3


def require_room(numbers: int, what: str, remedy: str) -> None:
    """Raise unless this many 32-bit numbers fit within the limit for one dense table."""
    if 4 * numbers > DENSE_LIMIT_BYTES:
        raise UserError(
            f"{what} would take {4 * numbers / 1024**3:,.1f} GB, and the limit is "
            f"{DENSE_LIMIT_BYTES / 1024**3:g} GB. {remedy}"
        )


def require_room_on_arcs(arc_count: int, width: int) -> None:
    require_room(
        arc_count * width,
        f"Keeping {width:,} numbers for each of {arc_count:,} messages",
        "Lower the width, or train on smaller batches.",
    )
