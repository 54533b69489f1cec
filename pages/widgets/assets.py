"""Serves the scripts and styles of the components in assets/."""

from __future__ import annotations

import hashlib

import streamlit as st
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Mount, Route, Router

from engine.locations import app_folder
from pages.widgets.exports import export_routes

_TYPES = {"js": "text/javascript", "css": "text/css"}
_FILES = {
    path.relative_to(app_folder() / "assets").as_posix(): path.read_bytes()
    for kind in _TYPES
    for path in sorted((app_folder() / "assets").glob(f"*/**/*.{kind}"))
}
# Named after its contents, so browsers keep it, and an upgrade never mixes old modules with new.
_FOLDER = f"assets-{hashlib.sha256(repr(_FILES).encode()).hexdigest()[:8]}"


def loader(folder: str) -> str:
    """The script of a component that lives in assets/<folder>/. Its data must hold "assets"."""
    return f"""
export default async (host) => {{
  const address = new URL(`${{host.data.assets}}/{folder}/mount.js`, location.href);
  return (await import(address)).mount(host);
}};
"""


def assets_address() -> str:
    base = st.get_option("server.baseUrlPath").strip("/")
    return f"/{base}/{_FOLDER}" if base else f"/{_FOLDER}"


def asset_routes() -> list[BaseRoute]:
    """For `st.App(routes=…)`. They match under any `server.baseUrlPath`."""
    served = {_FOLDER: [Route("/{name:path}", _file)], "hopscope-export": export_routes()}
    return [
        Mount(f"{base}/{name}", Router(routes))
        for name, routes in served.items()
        for base in ("", "/{base:path}")
    ]


async def _file(request: Request) -> Response:
    name = request.path_params["name"]
    if name not in _FILES:
        return Response(status_code=404)
    headers = {"Cache-Control": "max-age=31536000, immutable"}
    return Response(_FILES[name], headers=headers, media_type=_TYPES[name.rpartition(".")[2]])
