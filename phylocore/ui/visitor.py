"""Whose workspace a browser tab opens."""

import os
from urllib.parse import urlsplit

import streamlit as st

from phylocore.locations import LOOPBACK, SHARED_VARIABLE
from phylocore.workspace.workspace import PERSONAL, Workspace, is_token, new_token

_COOKIE = "phylocore_workspace"
# Browsers keep a cookie for at most 400 days, and Safari keeps one set by a script for 7. Each
# visit renews it.
_COOKIE_RULES = f"path=/; max-age={400 * 24 * 3600}; SameSite=Strict"


def own_workspace() -> Workspace:
    """The workspace of this tab's visitor.

    On a shared server a cookie names it, because a name in the URL would reach anyone who was sent
    a link. Otherwise there is one personal workspace, which does not depend on a cookie that the
    browser could lose.
    """
    if "token" not in st.session_state:
        cookie = st.context.cookies.get(_COOKIE, "")
        token = cookie if is_token(cookie) else new_token()
        if not _is_shared():
            Workspace(PERSONAL).absorb(Workspace(token))
            token = PERSONAL
        st.session_state.token = token
    if st.session_state.token != PERSONAL:
        script = f"document.cookie = '{_COOKIE}={st.session_state.token}; {_COOKIE_RULES}'"
        st.sidebar.html(f"<script>{script}</script>", unsafe_allow_javascript=True)
    return Workspace(st.session_state.token)


def _is_shared() -> bool:
    """Whether there is any sign that others can reach the app, such as a proxy in front of it."""
    hosts = {
        st.get_option("server.address"),
        *(st.get_option("server.allowedHosts") or ["any"]),
        urlsplit(st.context.url or f"//{LOOPBACK[0]}").hostname,
    }
    return SHARED_VARIABLE in os.environ or not hosts <= set(LOOPBACK)
