"""Runs the user's script, and hands its model to the worker processes.

Code only ever comes from the command line: a run file holds weights, and never names a script.
"""

from __future__ import annotations

import atexit
import importlib.util
import os
import pickle
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

from torch import nn

from engine.errors import UserError

_MODULE = "hopscope_script"
_SCRIPT_VARIABLE, _MODEL_VARIABLE = "HOPSCOPE_OPEN_SCRIPT", "HOPSCOPE_OPEN_MODEL"


def call_script(script: Path, function: str) -> tuple[nn.Module, Any]:
    """The (model, data) that the function returns."""
    if not script.is_file():
        raise UserError(f"There is no file '{script}'. Check the path.")
    with users_code(f"{script.name}:{function}"):
        module = _import(script.resolve())
        if not callable(getattr(module, function, None)):
            raise UserError(f"'{script.name}' has no function '{function}'.")
        result = getattr(module, function)()
    if not (
        isinstance(result, tuple | list) and len(result) == 2 and isinstance(result[0], nn.Module)
    ):
        raise UserError(f"{function}() must return (model, data), not a {type(result).__name__}.")
    os.environ[_SCRIPT_VARIABLE] = str(script.resolve())
    return result[0], result[1]


def share(model: nn.Module) -> None:
    """Leave the model where this process, and those that it starts, can get copies of it."""
    folder = Path(tempfile.mkdtemp(prefix="hopscope-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    try:
        (folder / "model").write_bytes(pickle.dumps(model))
    except (pickle.PicklingError, AttributeError, TypeError) as error:
        raise UserError(
            f"The model cannot be copied to a worker process ({error}). Define its classes at "
            "the top level of a file, and keep no lambda in it."
        ) from error
    os.environ[_MODEL_VARIABLE] = str(folder / "model")


def shared_model() -> nn.Module:
    if _MODEL_VARIABLE not in os.environ:
        raise UserError(
            "This run's model is defined in a script of yours. To look inside it, start Hopscope "
            "with: hopscope open script.py:function"
        )
    if _MODULE not in sys.modules and _SCRIPT_VARIABLE in os.environ:
        _import(Path(os.environ[_SCRIPT_VARIABLE]))
    return pickle.loads(Path(os.environ[_MODEL_VARIABLE]).read_bytes())


@contextmanager
def users_code(name: str) -> Iterator[None]:
    """Whatever their code raises becomes a message."""
    try:
        yield
    except UserError:
        raise
    except Exception as error:
        raise UserError(f"{name} raised {type(error).__name__}: {error}") from error


def _import(script: Path) -> ModuleType:
    """As `python script.py` would: with no arguments, and with its neighbours importable."""
    spec = importlib.util.spec_from_file_location(_MODULE, script)
    assert spec is not None
    assert spec.loader is not None
    module = sys.modules[_MODULE] = importlib.util.module_from_spec(spec)
    sys.path.append(str(script.parent))
    arguments, sys.argv = sys.argv, [str(script)]
    try:
        spec.loader.exec_module(module)
    finally:
        sys.argv = arguments
    return module
