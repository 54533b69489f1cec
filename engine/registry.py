"""Finds declarations, so that adding a method is one new file."""

import importlib
import pkgutil
from collections.abc import Iterator
from functools import cached_property
from typing import Generic, Protocol, TypeVar

from engine.errors import UserError


class Named(Protocol):
    @property
    def name(self) -> str: ...


Declaration = TypeVar("Declaration", bound=Named)


class Registry(Generic[Declaration]):
    """Every module-level instance of `kind` in `package` and its subpackages, by name."""

    def __init__(self, kind: type[Declaration], package: str, noun: str) -> None:
        self._kind = kind
        self._package = package
        self._noun = noun

    @cached_property
    def _by_name(self) -> dict[str, Declaration]:
        root = importlib.import_module(self._package)
        found = {
            value.name: value
            for module in pkgutil.walk_packages(root.__path__, f"{self._package}.")
            for value in vars(importlib.import_module(module.name)).values()
            if isinstance(value, self._kind)
        }
        return dict(sorted(found.items()))

    def __iter__(self) -> Iterator[Declaration]:
        return (one for one in self._by_name.values() if getattr(one, "listed", True))

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._by_name

    def __getitem__(self, name: str) -> Declaration:
        if name not in self:
            known = ", ".join(one.name for one in self)
            raise UserError(f"There is no {self._noun} '{name}'. Choose one of: {known}.")
        return self._by_name[name.lower()]
