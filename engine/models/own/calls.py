"""The ways in which PyG models are called."""

from __future__ import annotations

import inspect
from typing import Any

from torch import nn
from torch_geometric.data import Data

from engine.errors import UserError

_OPTIONAL_INPUTS = ("edge_weight", "edge_attr", "batch")


def call(model: nn.Module, data: Data) -> Any:
    """`model(data)`, or `model(x, edge_index, …)` with whichever other inputs it names."""
    if _takes_data(model):
        return model(data)
    named = {
        one.name: data.get(one.name)
        for one in _parameters(model)[2:]
        if one.name in _OPTIONAL_INPUTS
    }
    return model(data.x, data.edge_index, **named)


def check_call_form(model: nn.Module) -> None:
    parameters = _parameters(model)
    unknown = [
        one.name for one in parameters[2:] if _is_required(one) and one.name not in _OPTIONAL_INPUTS
    ]
    if not parameters or unknown:
        lack = f"needs '{unknown[0]}'" if unknown else "takes no input"
        raise UserError(
            f"The model's forward {lack}. It has to take (data), or (x, edge_index) and any of "
            f"{', '.join(_OPTIONAL_INPUTS)}, so that Hopscope can hand it a changed graph."
        )


def takes(model: nn.Module, name: str) -> bool:
    return _takes_data(model) or any(one.name == name for one in _parameters(model))


def _takes_data(model: nn.Module) -> bool:
    parameters = _parameters(model)
    has_one_input = not any(map(_is_required, parameters[1:]))
    takes_anything = parameters[0].kind is inspect.Parameter.VAR_POSITIONAL
    return (
        has_one_input and not takes_anything and all(one.name != "edge_index" for one in parameters)
    )


def _is_required(parameter: inspect.Parameter) -> bool:
    is_catch_all = parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
    return parameter.default is parameter.empty and not is_catch_all


def _parameters(model: nn.Module) -> list[inspect.Parameter]:
    return list(inspect.signature(model.forward).parameters.values())
