"""A visitor's workspace, and the analysis on screen."""

import os
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

import streamlit as st

from phylocore.analysis.api import Analysis
from phylocore.analysis.reading import reading_step
from phylocore.analysis.request import Request
from phylocore.analysis.runner import Runner
from phylocore.analysis.step import Step
from phylocore.domain.family import Family
from phylocore.formats.source import Source
from phylocore.jobs.board import JobBoard
from phylocore.locations import OPENED_VARIABLE
from phylocore.workflows.samples import SAMPLES, sample_request
from phylocore.workspace.saved import read_saved
from phylocore.workspace.workspace import Contents, Study, Workspace, is_token, new_token

Value = TypeVar("Value")
READ = "Read the files"
FIRST_CORRECTIONS = ("naive", "reweighted", "tree")
_COOKIE = "phylocore_workspace"
# Browsers keep a cookie for at most 400 days; each visit renews it.
_COOKIE_RULES = f"path=/; max-age={400 * 24 * 3600}; SameSite=Strict"
# Each visitor is shown `phylocore app RESULTS` once, so that a refresh undoes nothing.
_SHOWN_THE_SAVED: set[str] = set()
# Files that take longer than this many seconds are read by a worker, with progress and Cancel.
_READ_AT_ONCE = 2.0


@st.cache_resource(show_spinner=False)
def board() -> JobBoard:
    jobs = JobBoard()
    jobs.warm_up()
    return jobs


class Session:
    """Made anew for each run of a page. What lasts is in the workspace, on disk."""

    def __init__(self) -> None:
        self.workspace = Workspace(_token())
        self._take(self.workspace.read())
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
        return Analysis(self.runner.get(self.reading(request)), request.settings, self.runner)

    def reading(self, request: Request) -> Step[Family]:
        """Remembered, since its key takes a pass over the files."""
        key = (request.inputs, request.options)
        return remembered("reading", key, lambda: reading_step(*key))

    def must_wait_for(self, request: Request) -> bool:
        pending = self.runner.pending([self.reading(request)])
        return sum(step.cost.seconds for step in pending) > _READ_AT_ONCE

    def show(self, title: str, request: Request) -> None:
        """Make this the current family, once its files are read. If they are bad, nothing
        changes."""
        if self.must_wait_for(request):
            board().start(self.workspace.owner, READ, [self.reading(request)], self.runner)
            self.workspace.write(opening=(Study(title, request),))
        else:
            self.analysis_of(request)
            self.workspace.show(Study(title, request))
        self._take(self.workspace.read())

    def revise(self, **changes: Any) -> None:
        """Change any choices of the current request."""
        assert self.study
        self.show(self.study.title, self.request.revised(**changes))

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

    def _take(self, contents: Contents) -> None:
        self.study = next(iter(contents.studies), None)
        self.opening = next(iter(contents.opening), None)
        self.notice = contents.notice


def remembered(name: str, key: Any, make: Callable[[], Value]) -> Value:
    """One value for this browser tab, made again whenever `key` changes."""
    if name not in st.session_state or st.session_state[name][0] != key:
        st.session_state[name] = (key, make())
    return st.session_state[name][1]


def _token() -> str:
    """From a cookie. In the address it would be shared with whoever is sent a link."""
    if "token" not in st.session_state:
        cookie = st.context.cookies.get(_COOKIE)
        st.session_state.token = cookie if is_token(cookie) else new_token()
    cookie = f"{_COOKIE}={st.session_state.token}; {_COOKIE_RULES}"
    st.sidebar.html(f"<script>document.cookie = '{cookie}'</script>", unsafe_allow_javascript=True)
    return st.session_state.token
