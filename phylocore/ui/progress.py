"""Progress bars, and the ticker: a hidden timer in the browser that keeps them moving.

Streamlit's own timers (`run_every`) can fire before the browser has the whole page. On a busy
machine the server then discards parts that it has yet to send, and the parts after the gap blank
the whole app. The ticker is the last thing drawn on a page, and fires only once the page is
complete. Each tick says which drawing of the page it belongs to.
"""

import secrets
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from phylocore.jobs.board import Tab
from phylocore.jobs.queue import Job, State
from phylocore.report.findings import duration
from phylocore.ui.navigation import address
from phylocore.ui.session import board
from phylocore.ui.text import literal

_BARS, _TICKER = "progress bars", "ticker"
# Seconds between updates for a bar that the page waits for, and for one in the sidebar.
_BRISK, _CALM = 0.3, 2.0
_SCRIPT = """
// A tick sent just after a click on a link would ask for the old page, and undo the click.
let leaving = { path: "", until: 0 };
document.addEventListener("click", ({ target }) => {
  if (target.closest?.("[data-testid=stPageLink]")) {
    leaving = { path: location.pathname, until: Date.now() + 4000 };
  }
}, true);

export default function ({ data, parentElement, setTriggerValue }) {
  let due = Date.now() + 1000 * data.seconds;
  clearInterval(parentElement.timer);
  parentElement.timer = setInterval(() => {
    if (leaving.path === location.pathname && Date.now() < leaving.until) return;
    if (Date.now() >= due && !document.querySelector("[data-test-script-state=running]")) {
      due = Date.now() + 10000;  // The answer sets a new time, unless it is lost.
      setTriggerValue("tick", data.drawing);
    }
  }, 100);
  return () => clearInterval(parentElement.timer);
}
"""


@dataclass(frozen=True)
class _Bar:
    place: DeltaGenerator
    read: Callable[[], tuple[float, str] | None]
    jobs: Sequence[Job]


def begin_page() -> DeltaGenerator:
    """Start a page with no bars, and return the ticker's container, to be given to `end_page`.

    The container is in the same place on every page.
    """
    st.session_state[_BARS] = []
    return st.container(key="ticker-place")


def bar(read: Callable[[], tuple[float, str] | None], jobs: Sequence[Job] = ()) -> None:
    """Reserve a place for a progress bar, which `end_page` fills and keeps up to date.

    `read` returns the share done (0 to 1) and a Markdown text, or None when the whole page should
    be drawn again. `jobs` are those that the page waits for.
    """
    st.session_state[_BARS].append(_Bar(st.container(), read, jobs))


def of_job(job: Job) -> tuple[float, str]:
    """The share of a job that is done, and its bar's text: the time left or its place in line."""
    if job.state is State.QUEUED:
        return 0, f"{literal(job.title)}: number {board().queue.position(job) or 1} in the queue"
    if now := job.progress:
        return min(now.job_done, 1.0), f"{now.title}, {duration(now.seconds_left)} left"
    return 0, f"{literal(job.title)}: starting"


def of_errand(job: Job) -> tuple[float, str] | None:
    """The share done and the bar's text for a download or a search, or None once it has ended.

    The text gives no time left, since such a job cannot estimate it.
    """
    if job.state is State.QUEUED:
        place = board().errands.queue.position(job) or 1
        return 0, f"{literal(job.title)}: number {place} in the queue"
    done = min(job.progress.job_done, 1.0) if job.progress else 0
    return (done, literal(job.title)) if job.is_active else None


def end_page(place: DeltaGenerator, tab: Tab) -> None:
    """Fill the page's bars, tell the job board what `tab` waits for, and start the ticker."""
    with place:
        _update(st.session_state[_BARS], tab, secrets.token_hex(4), updates=[])


@st.fragment
def _update(bars: list[_Bar], tab: Tab, drawing: str, updates: list[float]) -> None:
    """Refresh the bars. This runs once with the page, and then by itself at each tick.

    `drawing` identifies this drawing of the page, and `updates` collects the time of each run.
    """
    awaited = [job for each in bars for job in each.jobs]
    board().watch(tab, awaited)
    readings = [each.read() for each in bars]
    if updates and (None in readings or st.session_state.get(_TICKER, {}).get("tick") != drawing):
        if st.query_params.to_dict() != address():  # A late tick brings back an outdated URL.
            st.query_params.from_dict(address())
        st.rerun()
    updates.append(time.time())
    for each, reading in zip(bars, readings, strict=True):
        each.place.progress(*reading or (1.0, "Done"))
    if bars:
        data = {"drawing": drawing, "seconds": _BRISK if awaited else _CALM, "sent": updates[-1]}
        ticker = st.components.v2.component("phylocore_ticker", js=_SCRIPT)
        ticker(key=_TICKER, data=data, on_tick_change=lambda: None)
