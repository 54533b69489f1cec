"""Starting the app."""

import os
import re
import runpy
import socket
import sys
from pathlib import Path
from typing import Annotated

import typer

from engine.errors import UserError
from engine.locations import app_folder
from engine.workspace.limits import CLASSROOM_VARIABLE, Limits
from engine.workspace.processes import warm_context

LOOPBACK = "127.0.0.1"
_EVERY_ADDRESS = ("0.0.0.0", "::")

Port = Annotated[
    int | None, typer.Option(min=1, max=65535, help="By default the first free from 8501.")
]
Host = Annotated[str, typer.Option(help="The address to listen on; 0.0.0.0 serves other machines.")]
NoBrowser = Annotated[bool, typer.Option("--no-browser", help="Do not open a browser.")]
Classroom = Annotated[
    bool,
    typer.Option("--classroom", help="Give every browser its own work, even on this machine."),
]
BasePath = Annotated[
    str, typer.Option(metavar="PATH", help="Serve under this sub-path, behind a reverse proxy.")
]


def serve(
    context: typer.Context,
    port: Port = None,
    host: Host = LOOPBACK,
    no_browser: NoBrowser = False,
    classroom: Classroom = False,
    base_path: BasePath = "",
) -> None:
    """Train a graph neural network and watch it compute. With no command, opens the app."""
    if context.invoked_subcommand is None:
        _run_app(port, host, no_browser, classroom, base_path)
    else:
        # `open` has the same flags, and they may stand on either side of it.
        context.default_map = {"open": context.params}


def open_run(
    run: Annotated[str, typer.Argument(metavar="RUN | SCRIPT.py:FUNCTION")],
    port: Port = None,
    host: Host = LOOPBACK,
    no_browser: NoBrowser = False,
    classroom: Classroom = False,
    base_path: BasePath = "",
) -> None:
    """Open the app on a saved run, or on the PyG (model, data) that your function returns."""
    from engine.workspace.opening import offer_file, offer_script

    script, _, function = run.rpartition(":")
    if script.endswith(".py"):
        offer_script(Path(script), function)
    elif run.endswith(".py"):
        raise UserError(f"Name the function that returns (model, data), as in {run}:load.")
    else:
        offer_file(Path(run))
    _run_app(port, host, no_browser, classroom, base_path)


def _run_app(
    port: int | None, host: str, no_browser: bool, classroom: bool, base_path: str
) -> None:
    _check_address(host, port or 0)
    # A bad value is refused now, and not on the first page.
    Limits.from_environment()
    if not re.fullmatch(r"[\w~./-]*", base_path, re.ASCII):
        raise UserError("--base-path takes letters, digits and - _ . /, as in /courses/hopscope.")
    if classroom:
        os.environ[CLASSROOM_VARIABLE] = "1"
    flags = [f"--server.address={host}"]
    if host in _EVERY_ADDRESS and "STREAMLIT_BROWSER_SERVER_ADDRESS" not in os.environ:
        # With no name to print, Streamlit would ask an outside service for this machine's address.
        flags.append(f"--browser.serverAddress={socket.gethostname()}")
    flags += [f"--server.port={port}"] if port else []
    flags += [f"--server.baseUrlPath={base_path.strip('/')}"] if base_path else []
    flags += ["--server.headless=true"] if no_browser else []
    sys.argv = ["streamlit", "run", str(app_folder() / "app.py"), *flags]
    warm_context()
    # In this process, so that stopping the command stops the server.
    runpy.run_module("streamlit", run_name="__main__")


def _check_address(host: str, port: int) -> None:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        socket.create_server((host, port), family=family).close()
    except OSError as error:
        raise UserError(
            f"Cannot listen there: {error.strerror}. Choose another --host or --port."
        ) from None
