"""Tells users apart: this machine's own user, or a visitor known by sign-in or by a cookie."""

from __future__ import annotations

import os
import re
import secrets
from collections.abc import Mapping
from importlib.util import find_spec
from urllib.parse import urlsplit

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from engine.errors import UserError
from engine.workspace.desk import Desk
from engine.workspace.limits import CLASSROOM_VARIABLE
from pages.widgets.text import plain

_COOKIE = "hopscope_visitor"
_TOKEN = re.compile(r"[\w-]{43}", re.ASCII)
_LONGEST_COOKIE_SECONDS = 400 * 24 * 3600
_LOOPBACK = ("127.0.0.1", "localhost", "::1")
_PROXY_HEADERS = (
    "Forwarded",
    "Via",
    "X-Forwarded-For",
    "X-Forwarded-Host",
    "X-Forwarded-Proto",
    "X-Real-Ip",
)


class VisitorCookie:
    """Gives each browser an unguessable token with the page, and renews it on each visit."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                request = HTTPConnection(scope)
                # By the request, since "304 Not Modified" does not say that it stands for a page.
                if "text/html" in request.headers.get("accept", ""):
                    headers = MutableHeaders(scope=message)
                    headers.append("set-cookie", _cookie_for(request))
                    # A proxy that kept this response would hand one token to a whole class.
                    headers["cache-control"] = "private, no-cache"
            await send(message)

        await self._app(scope, receive, send_with_cookie)


def visitor() -> str | None:
    """The secret that finds this visitor's work; None for this machine's own user."""
    # Streamlit looks for its secrets on the disk at each use of `st.user`.
    user = dict(st.user)
    if user.get("is_logged_in"):
        return f"signed in: {user.get('iss')} {user.get('sub')}"
    if _must_sign_in(user):
        raise UserError("This server needs you to sign in. Reload the page.")
    if _is_local():
        return None
    token = st.context.cookies.get(_COOKIE, "")
    if _TOKEN.fullmatch(token):
        return token
    # With cookies blocked, work lasts as long as the tab.
    return str(st.session_state.setdefault(_COOKIE, secrets.token_urlsafe(32)))


def require_sign_in() -> None:
    """Where sign-in is configured, asks for it and ends the page."""
    if not _must_sign_in(st.user):
        return
    if find_spec("authlib") is None:
        raise UserError("Sign-in needs a package on the server: pip install 'hopscope[sign-in]'")
    settings = st.secrets["auth"]
    named = [
        key for key, one in settings.items() if isinstance(one, Mapping) and "client_id" in one
    ]
    with st.container(horizontal_alignment="center"):
        st.space("xlarge")
        with st.container(border=True, width=420):
            st.subheader("Sign in to Hopscope", anchor=False)
            st.write("Your graphs and runs are kept under your account, and follow you anywhere.")
            if "client_id" in settings or not named:
                st.button("Sign in", type="primary", on_click=st.login, width="stretch")
            for provider in named:
                label = plain(f"Sign in with {provider.capitalize()}")
                st.button(label, on_click=st.login, args=(provider,), width="stretch")
    st.stop()


def account_line() -> None:
    """Who is signed in, and the way out. Nothing on a server without sign-in."""
    if st.user.get("is_logged_in"):
        name = st.user.get("name") or st.user.get("email") or st.user.get("sub")
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(plain(f"Signed in as {name}"), width="stretch")
            st.button("Sign out", on_click=st.logout, type="tertiary", icon=":material/logout:")


def unsaved_notice(desk: Desk) -> None:
    """Says so for as long as the desk holds work that is not on the disk."""
    # It always takes a place: one that came and went would remount the canvas below it.
    place = st.empty()
    if desk.unsaved is not None:
        with place.container(horizontal=True, vertical_alignment="center", wrap=False):
            st.warning(
                f"**Your latest work is not saved.** {plain(desk.unsaved)} It stays on show, "
                "and can be downloaded, until you open or train something else.",
                icon=":material/save:",
            )
            st.button("Save again", on_click=desk.save)


def _must_sign_in(user: Mapping[str, object]) -> bool:
    """Streamlit gives `is_logged_in` a value only when its secrets have an [auth] section."""
    return user.get("is_logged_in") is False


def _is_local() -> bool:
    """A proxy's requests come from loopback too, so any sign of one makes a visitor."""
    headers = st.context.headers
    origin = urlsplit(headers.get("Origin", ""))
    return (
        not os.environ.get(CLASSROOM_VARIABLE)
        and not _base_path()
        and st.get_option("server.address") in _LOOPBACK
        and (origin.hostname or "localhost") in _LOOPBACK
        and origin.netloc == headers.get("Host", "")
        and not any(name in headers for name in _PROXY_HEADERS)
    )


def _base_path() -> str:
    return str(st.get_option("server.baseUrlPath")).strip("/")


def _cookie_for(request: HTTPConnection) -> str:
    token = request.cookies.get(_COOKIE, "")
    if not _TOKEN.fullmatch(token):
        token = secrets.token_urlsafe(32)
    # Under a sub-path, the host's other applications must not be sent the token.
    cookie = f"{_COOKIE}={token}; Max-Age={_LONGEST_COOKIE_SECONDS}; Path=/{_base_path()}"
    secure = "; Secure" if request.url.scheme == "https" else ""
    return f"{cookie}; HttpOnly; SameSite=Lax{secure}"
