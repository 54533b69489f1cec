"""The verdict as a coloured badge, with an icon for those who cannot tell the colours apart."""

from engine.explain.checks.evidence import Verdict

_BADGES: dict[Verdict, str] = {
    "supported": ":green-badge[:material/verified: Supported]",
    "unstable": ":orange-badge[:material/shuffle: Unstable]",
    "no-better-than-chance": ":red-badge[:material/casino: No better than chance]",
    "undecidable": ":gray-badge[:material/help: Undecidable]",
}


def badge(verdict: Verdict) -> str:
    """As Markdown."""
    return _BADGES[verdict]
