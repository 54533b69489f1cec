"""Records as JSON plus named arrays, and back.

Decoding follows the records' type hints, so a file can only ever become the records that those
hints name. Field names are therefore part of the file format.
"""

from __future__ import annotations

from dataclasses import fields, is_dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Arrays = dict[str, NDArray[Any]]
_PLAIN_TYPES: dict[Any, tuple[type, ...]] = {
    str: (str,),
    bool: (bool,),
    int: (int,),
    float: (float, int),
    NoneType: (NoneType,),
}


def encode(value: Any, arrays: Arrays) -> Any:
    """The JSON for a value. Its arrays go into `arrays`, and the JSON names them."""
    if isinstance(value, np.ndarray):
        name = str(len(arrays))
        arrays[name] = np.array(value, order="C", copy=None)
        return {"array": name}
    if isinstance(value, sparse.csr_array):
        parts = (value.data, value.indices, value.indptr)
        return {"csr": encode(parts, arrays), "shape": encode(value.shape, arrays)}
    if is_dataclass(value):
        # Stored work is found by a hash of this, which an empty optional field must not change.
        parts_by_name = {
            field.name: getattr(value, field.name)
            for field in fields(value)
            if not field.metadata.get("optional") or getattr(value, field.name)
        }
        return {"record": type(value).__name__, **encode(parts_by_name, arrays)}
    if isinstance(value, dict):
        return {key: encode(item, arrays) for key, item in value.items()}
    if isinstance(value, tuple | list):
        return [item if isinstance(item, str) else encode(item, arrays) for item in value]
    return value.item() if isinstance(value, np.generic) else value


def decode(hint: Any, stored: Any, arrays: Arrays) -> Any:
    """The value of type `hint` that `stored` describes; a TypeError if it describes another."""
    origin, arguments = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        hint = next((option for option in arguments if _fits(option, stored)), hint)
        origin, arguments = get_origin(hint), get_args(hint)
    if not _fits(hint, stored):
        raise TypeError(f"expected {hint}")
    if hint in _PLAIN_TYPES or origin is Literal:
        return stored
    if origin is tuple:
        return _decode_tuple(arguments, stored, arrays)
    if origin is dict:
        return {key: decode(arguments[1], item, arrays) for key, item in stored.items()}
    if is_dataclass(hint):
        return _decode_record(hint, stored, arrays)
    if hint is sparse.csr_array:
        parts = tuple(arrays[part["array"]] for part in stored["csr"])
        matrix = sparse.csr_array(parts, shape=tuple(stored["shape"]))
        matrix.check_format()
        return matrix
    return arrays[stored["array"]]


def _decode_record(record: Any, stored: dict[str, Any], arrays: Arrays) -> Any:
    hints, names = _hints(record), stored.keys() - {"record"}
    return record(**{name: decode(hints[name], stored[name], arrays) for name in names})


def _decode_tuple(hints: tuple[Any, ...], stored: list[Any], arrays: Arrays) -> tuple[Any, ...]:
    if hints == (str, ...) and set(map(type, stored)) <= {str}:
        return tuple(stored)
    if hints[-1] is Ellipsis:
        hints = hints[:1] * len(stored)
    return tuple(decode(hint, item, arrays) for hint, item in zip(hints, stored, strict=True))


def _fits(hint: Any, stored: Any) -> bool:
    origin = get_origin(hint)
    if hint in _PLAIN_TYPES:
        return isinstance(stored, _PLAIN_TYPES[hint])
    if origin is Literal:
        return stored in get_args(hint)
    if origin is tuple:
        return isinstance(stored, list)
    if origin in (Union, UnionType) or not isinstance(stored, dict):
        return False
    if is_dataclass(hint):
        return stored.get("record") == getattr(hint, "__name__", None)
    return origin is dict or ("csr" if hint is sparse.csr_array else "array") in stored


@cache
def _hints(record: Any) -> dict[str, Any]:
    return get_type_hints(record)
