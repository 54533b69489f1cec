"""Tells users apart: this machine's own user, or a visitor whose browser keeps a token."""

from __future__ import annotations

import re
import secrets
from urllib.parse import urlsplit

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_COOKIE = "hopscope_visitor"
_TOKEN = re.compile(r"[\w-]{43}")
_LONGEST_COOKIE_SECONDS = 400 * 24 * 3600
_LOOPBACK = ("127.0.0.1", "localhost", "::1")
_PROXY_HEADERS = ("Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Real-Ip")


class VisitorCookie:
    """Gives each browser an unguessable token with the page, and renews it on each visit."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                if headers.get("content-type", "").startswith("text/html"):
                    headers.append("set-cookie", _cookie_for(HTTPConnection(scope)))
            await send(message)

        await self._app(scope, receive, send_with_cookie)


def visitor() -> str | None:
    """The secret that finds this visitor's work; None for this machine's own user."""
    if _is_local():
        return None
    if st.user.get("is_logged_in"):
        return f"signed in: {st.user.get('iss')} {st.user.get('sub')}"
    token = st.context.cookies.get(_COOKIE, "")
    if _TOKEN.fullmatch(token):
        return token
    # With cookies blocked, work lasts as long as the tab.
    return str(st.session_state.setdefault(_COOKIE, secrets.token_urlsafe(32)))


def _is_local() -> bool:
    """A proxy's requests come from loopback too, but the browser's Origin gives them away."""
    headers = st.context.headers
    return (
        st.get_option("server.address") in _LOOPBACK
        and urlsplit(headers.get("Origin", "//localhost")).hostname in _LOOPBACK
        and not any(name in headers for name in _PROXY_HEADERS)
    )


def _cookie_for(request: HTTPConnection) -> str:
    token = request.cookies.get(_COOKIE, "")
    if not _TOKEN.fullmatch(token):
        token = secrets.token_urlsafe(32)
    secure = "; Secure" if request.url.scheme == "https" else ""
    lifetime = f"Max-Age={_LONGEST_COOKIE_SECONDS}"
    return f"{_COOKIE}={token}; {lifetime}; Path=/; HttpOnly; SameSite=Lax{secure}"
