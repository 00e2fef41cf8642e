"""A visitor's workspace, and the study that this browser tab shows.

A study is a family as the visitor has set it up: a title, an id and a `Request`. When new files are
slow to read, or raise a question, their request waits in the study's `opening` until they have been
read.
"""

import contextlib
import functools
import os
import secrets
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import IO, Any

import streamlit as st

from phylocore.analysis.api import Analysis
from phylocore.analysis.reading import reading_step
from phylocore.analysis.request import Request
from phylocore.analysis.runner import Runner
from phylocore.analysis.step import Step
from phylocore.domain.errors import AmbiguityError, InputError, PhylocoreError, Question
from phylocore.domain.family import Family
from phylocore.family.inputs import ANSWERS_ABOUT
from phylocore.formats.source import Source
from phylocore.jobs.board import JobBoard, Tab
from phylocore.jobs.errands import Errand
from phylocore.locations import OPENED_VARIABLE
from phylocore.ui.navigation import STUDY
from phylocore.ui.server import stop_address_lookups
from phylocore.ui.visitor import own_workspace
from phylocore.workflows.samples import SAMPLES, sample_request
from phylocore.workspace.saved import read_saved
from phylocore.workspace.studies import Contents, Study

READ = "Read the files"
FIRST_CORRECTIONS = ("naive", "reweighted", "tree")
# The visitors who have been shown the analysis named in `phylocore app RESULTS`. Each is shown it
# only once, so that a refresh does not take them back to it.
_SHOWN_THE_SAVED: set[str] = set()
# Files that take longer than this many seconds are read by a worker, with progress and Cancel.
_READ_AT_ONCE = 2.0
# Cached, because the step's key hashes the files, and a workspace's files never change.
_reading_step = functools.lru_cache(256)(reading_step)


@st.cache_resource(show_spinner=False)
def board() -> JobBoard:
    """The server's one job board, shared by all visitors. The first call compiles the kernels."""
    stop_address_lookups()  # A server that `streamlit run` started has not done this yet.
    jobs = JobBoard()
    jobs.warm_up()
    return jobs


class Session:
    """A page's access to the visitor's workspace and to the study on screen.

    It is made anew for each run of a page; what lasts is in the workspace, on disk. `contents` is
    what the workspace holds, and `study` is None when no family is on screen. The tab's URL names
    the study, so a refresh and the Back button show the right one.
    """

    def __init__(self) -> None:
        self.workspace = own_workspace()
        self.contents = self.workspace.read()
        if STUDY in st.query_params:
            st.session_state[STUDY] = st.query_params[STUDY]
        elif STUDY not in st.session_state:
            self._show(self._latest)
        self.study = self.contents.find(st.session_state.get(STUDY))
        saved = os.environ.get(OPENED_VARIABLE)
        if saved and self.workspace.owner not in _SHOWN_THE_SAVED:
            _SHOWN_THE_SAVED.add(self.workspace.owner)
            self.open_saved(Source.of(saved))

    @property
    def tab(self) -> Tab:
        """This browser tab as the job board knows it, with the request that it shows."""
        name = st.session_state.setdefault("tab", secrets.token_hex(8))
        return Tab(self.workspace.owner, name, self.study and self.request)

    @property
    def has_lost_its_study(self) -> bool:
        """Whether the tab names a study that is not in this workspace, such as a deleted one."""
        return STUDY in st.session_state and not self.study

    @property
    def runner(self) -> Runner:
        """The tab's runner. It keeps results in memory, so each study gets a new one."""
        study = self.study and self.study.id
        return remembered("runner", study, lambda: Runner(self.workspace.store))

    @property
    def request(self) -> Request:
        """The current study's request. There must be a current study."""
        assert self.study
        return self.study.request

    @property
    def analysis(self) -> Analysis:
        """The current study's analysis, remembered until its files or settings change."""
        request = self.request
        key = (request.inputs, request.options, request.settings, self.runner)
        return remembered("analysis", key, lambda: self.analysis_of(request))

    def key(self, name: str) -> str:
        """A key for a widget that must start afresh with each study."""
        return f"{name} of {self.study and self.study.id}"

    def analysis_of(self, request: Request) -> Analysis:
        """A new analysis of any request. Its files are read here, if that has not been done."""
        return Analysis(self.runner.get(self.reading(request)), request.settings, self.runner)

    def reading(self, request: Request) -> Step[Family]:
        """The step that reads a request's files into a family."""
        return _reading_step(request.inputs, request.options)

    def must_wait_for(self, request: Request) -> bool:
        """Whether a request's files are unread and slow enough to be left to a worker."""
        pending = self.runner.pending([self.reading(request)])
        return sum(step.cost.seconds for step in pending) > _READ_AT_ONCE

    def change(self, edit: Callable[[Contents], Contents]) -> None:
        """Apply `edit` to the workspace's latest contents, and save the result."""
        self.contents = self.workspace.change(edit)
        self.study = self.contents.find(st.session_state.get(STUDY))

    def switch_to(self, id: str) -> None:
        """Show the study with this id in the tab, and put it first among the earlier work."""
        self.change(lambda contents: contents.opened(id))
        self._show(self.contents.find(id))

    def add(self, study: Study) -> None:
        """Add a study and show it.

        Files that are quick to read are read at once; if they are bad, that raises and nothing
        changes. Slow files are judged later, by `finish_opening`.
        """
        opening = None if self._read_at_once(study.request) else study.request
        self.change(lambda contents: contents.added(replace(study, opening=opening)))
        self.switch_to(study.id)

    def revise(self, **changes: Any) -> None:
        """Change any choices of the current study. If they are bad, nothing changes.

        Replacing a file also forgets the answers on how to read the old one. Changes that need a
        slow reading, or raise a question, take effect later, in `finish_opening`.
        """
        latest = self._latest_version()
        stale = [name for role in changes for name in ANSWERS_ABOUT.get(role, ())]
        request = latest.request.revised(**dict.fromkeys(stale) | changes)
        new = {"request" if self._read_at_once(request) else "opening": request}
        self.change(lambda contents: contents.changed(latest.id, **new))

    @property
    def question(self) -> Question | None:
        """The question to be answered before the current study's files can be read, if any."""
        if not self.study:
            return None
        request = self.study.opening or self.request
        pending = self.runner.pending([self.reading(request)])
        if self.must_wait_for(request):
            job = board().covering(self.workspace.owner, pending)
            return job.result if job and isinstance(job.result, Question) else None
        try:
            self.runner.run(pending)
        except AmbiguityError as error:
            return error.question
        except PhylocoreError:
            pass  # Whatever asks for the family reports it.
        return None

    def answer(self, option: str, value: Any) -> None:
        """Record the answer to `question`, as the `value` of the reading option `option`."""
        latest = self._latest_version()
        request = (latest.opening or latest.request).revised(**{option: value})
        # A new study has no earlier request to go back to.
        new = {"request": request} if latest.opening == latest.request else {}
        self.change(lambda contents: contents.changed(latest.id, opening=request, **new))

    def finish_opening(self) -> None:
        """Adopt the study's waiting request once its files have been read.

        If the files are bad, this calls `stop_opening` and raises their error.
        """
        if not (self.study and self.study.opening) or self.question:
            return
        id, request = self.study.id, self.study.opening
        try:
            if self._read_at_once(request, again=False):
                self.change(lambda contents: contents.changed(id, request=request, opening=None))
        except PhylocoreError:
            self.stop_opening()
            raise

    def stop_opening(self) -> None:
        """Drop the study's waiting request and delete its new files. A new study goes with it."""
        study = self._latest_version()
        if study.opening:
            is_new = study.opening == study.request
            self.change(
                lambda now: now.without(study.id) if is_new else now.changed(study.id, opening=None)
            )
            self.workspace.discard(study.opening.sources.values())
            self._show(self.study or self._latest)

    def open_sample(self, name: str) -> None:
        """Copy one of the `SAMPLES` into the workspace and show it, unless it is on screen."""
        request = replace(sample_request(name), corrections=FIRST_CORRECTIONS)
        self._add_unless_shown(
            SAMPLES[name].title, request.revised(**self.workspace.adopt(request.sources))
        )

    def open_saved(self, source: Source) -> None:
        """Show the analysis in a `.phylocore` file as a new study, unless it is on screen."""
        with self.receiving() as keep:
            request = read_saved(source, keep)
            self._add_unless_shown(request.inputs.alignment.name, request)

    @contextlib.contextmanager
    def receiving(self) -> Iterator[Callable[[str, IO[bytes]], Source]]:
        """Give a function `keep(name, stream)` that puts a file in the workspace.

        A file that no study uses when the block ends, such as one that was refused, is deleted.
        """
        kept: list[Source] = []

        def keep(name: str, stream: IO[bytes]) -> Source:
            kept.append(self.workspace.keep(name, stream))
            return kept[-1]

        try:
            yield keep
        finally:
            self.workspace.discard(kept)

    def read_once[Value](self, upload: Any, read: Callable[[Source], Value]) -> Value:
        """Call `read` on an upload that belongs to no study, and keep no copy of the file."""
        with self.receiving() as keep:
            return read(keep(upload.name, upload))

    def new_errand(self, title: str, *, for_triage: bool = False) -> Errand:
        """A new errand (a download or a search) with an empty folder and, as yet, no job."""
        workspace, study = self.workspace, self.study.id if self.study else None
        with workspace.saving():
            return board().errands.add(
                workspace.owner, workspace.incoming, title, for_triage=for_triage, study=study
            )

    def clear_results(self) -> None:
        """Delete the workspace's computed results. Its studies and uploads stay."""
        self.workspace.store.clear()
        st.session_state.pop("runner", None)

    def delete(self) -> None:
        """Cancel the visitor's downloads and searches, and delete the whole workspace."""
        errands, owner = board().errands, self.workspace.owner
        errands.end(*errands.of(owner), *errands.of(owner, for_triage=True))
        self.clear_results()
        self.workspace.delete()
        self._show(None)

    @property
    def _latest(self) -> Study | None:
        return next(iter(self.contents.listed), None)

    def _latest_version(self) -> Study:
        """The current study as it is on disk, where another tab may have changed it."""
        if not (latest := self.workspace.read().find(st.session_state.get(STUDY))):
            raise InputError("This family has been deleted in another tab.")
        return latest

    def _show(self, study: Study | None) -> None:
        self.study = study
        if study:
            st.session_state[STUDY] = study.id
            if st.query_params.get(STUDY) != study.id:
                st.query_params[STUDY] = study.id
        elif st.session_state.pop(STUDY, None):
            st.query_params.pop(STUDY, None)

    def _add_unless_shown(self, title: str, request: Request) -> None:
        if not (self.study and self.request == request):
            self.add(Study(title, request))

    def _read_at_once(self, request: Request, *, again: bool = True) -> bool:
        """Read the files here if that is quick, or else see that a worker does.

        Returns whether they have been read, which is false too if they raise a question. A job that
        failed or was cancelled is started anew if `again`, and otherwise raises its error.
        """
        if not self.must_wait_for(request):
            with contextlib.suppress(AmbiguityError):
                self.analysis_of(request)
                return True
            return False
        steps = [self.reading(request)]
        job = board().covering(self.workspace.owner, self.runner.pending(steps))
        if job and job.has_stopped_short and not again:
            raise PhylocoreError(job.message or "Reading the files was cancelled.")
        if not (job and job.is_active):
            board().start(self.tab, READ, steps, self.runner)
        return False


def remembered[Value](name: str, key: Any, make: Callable[[], Value]) -> Value:
    """One value for this browser tab, made again whenever `key` changes."""
    if name not in st.session_state or st.session_state[name][0] != key:
        st.session_state[name] = (key, make())
    return st.session_state[name][1]
