"""Redoes a worksheet's arithmetic from its JSON alone, as a reader with a calculator would."""

import json

import numpy as np

from engine.figures.wire import encode

FUNCTIONS = {
    "ReLU": lambda x: x * (x > 0),
    "ELU": lambda x: np.where(x > 0, x, np.exp(np.minimum(x, 0)) - 1),
    "tanh": np.tanh,
    "sigmoid": lambda x: (1 + np.tanh(x / 2)) / 2,
    "softmax": lambda x: np.exp(x - x.max()) / np.exp(x - x.max()).sum(),
}


def as_sent(panel):
    return json.loads(encode(panel))


def rebuild(sheet):
    """Every quantity’s value. Only given and opaque ones are read from the sheet."""
    values = []
    for entry in sheet["quantities"]:
        values.append(_value(entry, [values[place] for place in entry["terms"]]))
    return values


def _value(entry, terms):
    width = len(entry["value"])
    match entry["kind"]:
        case "given" | "opaque":
            return np.array(entry["value"], dtype=float)
        case "sum":
            return np.array(entry["signs"]) @ np.array(terms)
        case "product":
            return np.prod([np.repeat(term, width // len(term)) for term in terms], axis=0)
        case "joined":
            return np.concatenate(terms)
        case "applied":
            return FUNCTIONS[entry["function"]](terms[0])
        case "rescaled":
            return entry["scale"] * terms[0] + entry["shift"]
        case "mapped":
            picked = terms[0][np.array(entry["picks"], dtype=int)]
            return (np.array(entry["weights"]) * picked).sum(axis=1) + entry["rest"]
        case "gathered":
            return _aggregate(entry, terms) if terms else np.zeros(width)
    raise AssertionError(f"nothing says how to work out a {entry['kind']}")


def _aggregate(entry, messages):
    others = entry["others"]
    listed = np.array(messages + ([others["value"]] if others else []))
    if entry["aggregation"] == "max":
        return listed.max(axis=0)
    if entry["aggregation"] != "var":
        return listed.sum(axis=0)
    count = len(messages) + (others["count"] if others else 0)
    squares = np.square(messages).sum(axis=0) + (others["squares"] if others else 0)
    return squares / count - (listed.sum(axis=0) / count) ** 2
