"""The command line. Commands import what they need when they run, so that help is instant."""

import atexit
import gc
import io
import os
import sys

import click

from phylocore.cli import analyse, app, getting, tools
from phylocore.domain.errors import OUT_OF_MEMORY, PhylocoreError
from phylocore.version import VERSION


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(VERSION, prog_name="phylocore")
def phylocore() -> None:
    """Direct coupling analysis that takes a family's phylogeny into account."""


for command in (
    app.app,
    getting.fetch,
    getting.align,
    analyse.inspect,
    analyse.run,
    analyse.batch,
    tools.simulate,
    tools.score,
    tools.cache,
):
    phylocore.add_command(command)


def main() -> None:
    """Run the command line. Bad input or a lack of memory prints one message and exits with 2."""
    # Steps hold BLAS to one thread anyway; this saves the time of starting more.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Importing numba makes many lasting objects, which the collector would scan again and again.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    # Windows writes redirected output in a code page that may lack μ, or letters in users' names.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        phylocore()
    except (PhylocoreError, MemoryError) as error:
        message = OUT_OF_MEMORY if isinstance(error, MemoryError) else error
        click.echo(f"Error: {message}", err=True)
        sys.exit(2)
