"""Progress on standard error."""

import sys
from typing import Any

import click
from tqdm import tqdm

from phylocore.analysis.runner import Progress
from phylocore.report.findings import duration

_FORMAT = "{percentage:3.0f}%|{bar:24}| {desc}"


class ProgressBar:
    """A `Runner`'s progress, shown as a bar on a terminal and elsewhere as a line for each step.

    It shows nothing new while fewer than `quiet_under` seconds of work are left.
    """

    def __init__(self, quiet_under: float = 0) -> None:
        self.quiet_under = quiet_under
        self._title = ""
        self._bar: Any = None

    def __call__(self, progress: Progress) -> None:
        """Show this progress; a `Runner` calls it as its `watch`."""
        if progress.seconds_left < self.quiet_under:
            return
        if sys.stderr.isatty():
            self._bar = self._bar or tqdm(total=1, bar_format=_FORMAT, leave=False, miniters=0)
            left = duration(progress.seconds_left)
            self._bar.set_description_str(f"{progress.title}, {left} left", refresh=False)
            self._bar.update(min(progress.job_done, 1) - self._bar.n)
        elif progress.title != self._title:
            click.echo(f"{progress.job_done:4.0%} {progress.title}", err=True)
        self._title = progress.title

    def close(self) -> None:
        """Remove the bar, if one was drawn."""
        if self._bar is not None:
            self._bar.close()
