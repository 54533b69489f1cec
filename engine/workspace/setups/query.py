"""Takes checked values out of a URL's query, and notices those that nobody took."""

from urllib.parse import parse_qsl

from engine.errors import UserError

MAX_CHARACTERS = 8000
"""Common proxies refuse a longer address."""


class Query:
    def __init__(self, text: str) -> None:
        if len(text) > MAX_CHARACTERS:
            raise UserError(f"The link is longer than the limit of {MAX_CHARACTERS:,} characters.")
        self._left: dict[str, list[str]] = {}
        for name, value in parse_qsl(text):
            self._left.setdefault(name, []).append(value)

    def every(self, name: str) -> tuple[str, ...]:
        return tuple(self._left.pop(name, ()))

    def one(self, name: str) -> str | None:
        values = self.every(name)
        if len(values) > 1:
            raise UserError(f"The link gives '{name}' more than once.")
        return values[0] if values else None

    def whole(self, name: str, high: int) -> int | None:
        text = self.one(name)
        return None if text is None else whole_number(name, text, high)

    def group(self, prefix: str) -> dict[str, str]:
        """The values of `prefix.name`, by name."""
        names = [name for name in self._left if name.startswith(f"{prefix}.")]
        return {name.removeprefix(f"{prefix}."): self.one(name) or "" for name in names}

    def finish(self) -> None:
        for name in self._left:
            raise UserError(f"The link has '{name[:40]}', which means nothing here.")


def is_link(text: str) -> bool:
    """As against a bare query."""
    return text.startswith(("http://", "https://", "/"))


def whole_number(name: str, text: str, high: int) -> int:
    if not (text.isdecimal() and len(text) < 20 and int(text) <= high):
        raise UserError(f"'{name}' must be a whole number from 0 to {high}, not '{text[:40]}'.")
    return int(text)
