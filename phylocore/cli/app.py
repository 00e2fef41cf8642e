"""The command `app`, which starts the Streamlit server."""

import os
import runpy
import sys
from pathlib import Path

import click

from phylocore.cli.options import PATH
from phylocore.locations import (
    DATABASE_VARIABLE,
    LOOPBACK,
    OFFLINE_VARIABLE,
    OPENED_VARIABLE,
    SHARED_VARIABLE,
    app_root,
)


@click.command()
@click.argument("results", type=PATH, required=False)
@click.option(
    "--port",
    type=click.IntRange(1, 65535),
    help="The port to listen on. By default it is 8501, or the next free one.",
)
@click.option("--host", default=LOOPBACK[0], show_default=True, help="The address to listen on.")
@click.option(
    "--name",
    "names",
    multiple=True,
    help="A host name by which browsers will reach the app; it may be repeated. If one is given, "
    "each browser gets its own workspace.",
)
@click.option("--offline", is_flag=True, help="Turn off downloads and ColabFold searches.")
@click.option(
    "--database",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    metavar="FASTA",
    help="A file of proteins that visitors may search for homologues. It need not fit in memory.",
)
def app(
    results: Path | None,
    port: int | None,
    host: str,
    names: tuple[str, ...],
    offline: bool,
    database: Path | None,
) -> None:
    """Open the app in a browser.

    RESULTS, if given, is opened in it: a folder that `phylocore run` wrote, or a saved analysis.
    """
    if results:
        from phylocore.workspace.saved import take_results

        os.environ[OPENED_VARIABLE] = str(take_results(results).absolute())
    if offline:
        os.environ[OFFLINE_VARIABLE] = "1"
    if database:
        os.environ[DATABASE_VARIABLE] = str(database.absolute())
    if names:
        os.environ[SHARED_VARIABLE] = "1"
    visible = names[0] if names else host
    flags = [f"--server.address={host}", f"--browser.serverAddress={visible}"]
    flags += [f"--server.allowedHosts={name}" for name in (*LOOPBACK, host, *names)]
    flags += [f"--server.port={port}"] * bool(port)
    if host not in LOOPBACK:
        click.echo("Anyone who can reach this address can use the app: it has no login.", err=True)
    if host in ("0.0.0.0", "::") and not names:
        raise click.UsageError(
            f"With --host {host}, give --name: the name or address that browsers will use."
        )
    # The server runs in this process, so that on every system Ctrl-C or a kill reaches it.
    sys.argv = ["streamlit", "run", str(app_root() / "app.py"), *flags]
    runpy.run_module("phylocore.ui.server", run_name="__main__")
