"""Finding the items of chosen groups, with no loop over them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import torch
from torch import Tensor

from engine.models.sparse import spans


@dataclass(frozen=True, eq=False)
class Grouping:
    """Items sorted into numbered groups, each group's items in their first order."""

    order: Tensor
    groups: Tensor
    """The group of each item, in that order."""
    group_count: int

    @classmethod
    def by(cls, group_of_item: Tensor, group_count: int) -> Grouping:
        groups, order = group_of_item.sort(stable=True)
        return cls(order, groups, group_count)

    @classmethod
    def of_sorted(cls, group_of_item: Tensor, group_count: int) -> Grouping:
        order = torch.arange(group_of_item.numel(), device=group_of_item.device)
        return cls(order, group_of_item, group_count)

    @cached_property
    def offsets(self) -> Tensor:
        starts = torch.arange(self.group_count + 1, device=self.groups.device)
        return torch.searchsorted(self.groups, starts)

    @cached_property
    def counts(self) -> Tensor:
        return self.offsets.diff()

    def of(self, chosen: Tensor) -> tuple[Tensor, Tensor]:
        """The items of each chosen group in turn, and for each, its group's place in `chosen`."""
        positions, owners = spans(self.offsets, chosen)
        return self.order[positions], owners
