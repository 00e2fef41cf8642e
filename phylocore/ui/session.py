"""A visitor's workspace, and the analysis on screen."""

import os
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

import streamlit as st

from phylocore.analysis.api import Analysis
from phylocore.analysis.request import Request
from phylocore.analysis.runner import Runner
from phylocore.domain.family import Family
from phylocore.family.load import load_family
from phylocore.formats.source import Source
from phylocore.locations import OPENED_VARIABLE
from phylocore.workflows.samples import SAMPLES, sample_request
from phylocore.workspace.saved import read_saved
from phylocore.workspace.workspace import Study, Workspace, is_token, new_token

Value = TypeVar("Value")
FIRST_CORRECTIONS = ("naive", "reweighted", "tree")
_COOKIE = "phylocore_workspace"
# Browsers keep a cookie for at most 400 days; each visit renews it.
_COOKIE_RULES = f"path=/; max-age={400 * 24 * 3600}; SameSite=Strict"
# Each visitor is shown `phylocore app RESULTS` once, so that a refresh undoes nothing.
_SHOWN_THE_SAVED: set[str] = set()


class Session:
    """Made anew for each run of a page. What lasts is in the workspace, on disk."""

    def __init__(self) -> None:
        self.workspace = Workspace(_token())
        self.study = self.workspace.current
        saved = os.environ.get(OPENED_VARIABLE)
        if saved and self.workspace.owner not in _SHOWN_THE_SAVED:
            _SHOWN_THE_SAVED.add(self.workspace.owner)
            self.open_saved(Source.of(saved))

    @property
    def runner(self) -> Runner:
        """It holds the results read so far, so each family gets a new one."""
        family = self.study and self.study.request.inputs.alignment
        return remembered("runner", family, lambda: Runner(self.workspace.store))

    @property
    def request(self) -> Request:
        assert self.study
        return self.study.request

    @property
    def analysis(self) -> Analysis:
        request = self.request
        key = (request.inputs, request.options, request.settings, self.runner)
        return remembered("analysis", key, lambda: self.analysis_of(request))

    def analysis_of(self, request: Request) -> Analysis:
        # Files are named by their digests, so this tells any two families apart.
        files = [(role, source.name, source.path.name) for role, source in request.sources.items()]
        return Analysis(
            _family(repr((files, request.options)), request), request.settings, self.runner
        )

    def show(self, title: str, request: Request) -> None:
        """Make this the current family. If its files are bad, nothing changes."""
        self.analysis_of(request)
        self.workspace.show(study := Study(title, request))
        self.study = study

    def revise(self, **changes: Any) -> None:
        """Change fields of the current request, or of its inputs, options or settings."""
        assert self.study
        request = self.request
        for part in ("inputs", "options", "settings"):
            record = getattr(request, part)
            own = {name: changes.pop(name) for name in list(changes) if hasattr(record, name)}
            changes[part] = replace(record, **own)
        self.show(self.study.title, replace(request, **changes))

    def open_sample(self, name: str) -> None:
        request = replace(sample_request(name), corrections=FIRST_CORRECTIONS)
        self.show(SAMPLES[name].title, self.workspace.adopt(request))

    def open_saved(self, source: Source) -> None:
        request = read_saved(source, self.workspace.keep)
        self.show(request.inputs.alignment.name, request)

    def keep(self, upload: Any) -> Source:
        upload.seek(0)
        return self.workspace.keep(upload.name, upload)

    def clear_results(self) -> None:
        self.workspace.store.clear()
        st.session_state.pop("runner", None)

    def delete(self) -> None:
        self.clear_results()
        self.workspace.delete()


def remembered(name: str, key: Any, make: Callable[[], Value]) -> Value:
    """One value for this browser tab, made again whenever `key` changes."""
    if name not in st.session_state or st.session_state[name][0] != key:
        st.session_state[name] = (key, make())
    return st.session_state[name][1]


@st.cache_resource(max_entries=32, show_spinner="Reading the files…")
def _family(key: str, _request: Request) -> Family:
    return load_family(_request.inputs, _request.options)


def _token() -> str:
    """From a cookie. In the address it would be shared with whoever is sent a link."""
    if "token" not in st.session_state:
        cookie = st.context.cookies.get(_COOKIE)
        st.session_state.token = cookie if is_token(cookie) else new_token()
    cookie = f"{_COOKIE}={st.session_state.token}; {_COOKIE_RULES}"
    st.sidebar.html(f"<script>document.cookie = '{cookie}'</script>", unsafe_allow_javascript=True)
    return st.session_state.token
