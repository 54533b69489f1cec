"""The two conversions that the download menu asks of the server. Neither keeps anything."""

from __future__ import annotations

from collections.abc import Callable

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from engine.errors import UserError

_MEGABYTE = 2**20


def export_routes() -> list[Route]:
    return [_route("gif", _gif, 8 * _MEGABYTE), _route("network", _network, 40 * _MEGABYTE)]


def _route(name: str, convert: Callable[[Request, bytes], bytes], most_bytes: int) -> Route:
    async def answer(request: Request) -> Response:
        try:
            made = await run_in_threadpool(convert, request, await request.body())
        except (UserError, ValueError):
            return Response("This is not what the canvas sends.", 400, media_type="text/plain")
        return Response(made, media_type="application/octet-stream")

    return Route(f"/{name}", answer, methods=["POST"], max_body_size=most_bytes)


# Pillow and pyvis are imported on the first download, and so never delay a page.
def _gif(request: Request, body: bytes) -> bytes:
    from engine.figures.exports.gif import Placement, gif_piece

    return gif_piece(body, Placement.model_validate(dict(request.query_params)))


def _network(_: Request, body: bytes) -> bytes:
    from engine.figures.exports.drawing import Drawing
    from engine.figures.exports.network import network_page

    return network_page(Drawing.model_validate_json(body)).encode()
