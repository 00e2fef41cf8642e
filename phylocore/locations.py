"""Where the app's files and the user's data live, and the environment variables it reads."""

import os
from pathlib import Path

import platformdirs

PACKAGE = Path(__file__).resolve().parent


def app_root() -> Path:
    """The folder with `app.py`, `pages/` and `sample_data/`, in a wheel or a checkout."""
    installed = PACKAGE / "_app"
    return installed if installed.is_dir() else PACKAGE.parent


def child_environment() -> dict[str, str]:
    """The environment for a child process that imports phylocore.

    The package is put on PYTHONPATH, because in a checkout it may not be installed.
    """
    search_path = filter(None, [str(PACKAGE.parent), os.environ.get("PYTHONPATH")])
    return os.environ | {"PYTHONPATH": os.pathsep.join(search_path)}


def cache_folder() -> Path:
    """The folder of stored results, which can be computed again. PHYLOCORE_CACHE overrides it."""
    return Path(os.environ.get("PHYLOCORE_CACHE") or platformdirs.user_cache_dir("phylocore"))


def data_folder() -> Path:
    """The folder of the irreplaceable workspaces and uploads. PHYLOCORE_DATA overrides it."""
    return Path(os.environ.get("PHYLOCORE_DATA") or platformdirs.user_data_dir("phylocore"))


# Names the saved analysis that `phylocore app RESULTS` opens.
OPENED_VARIABLE = "PHYLOCORE_OPEN"

# Set when each browser is to have a workspace of its own, even on loopback.
SHARED_VARIABLE = "PHYLOCORE_SHARED"
LOOPBACK = ("127.0.0.1", "localhost")

# Names a FASTA file of proteins that the app's visitors may search for homologues.
DATABASE_VARIABLE = "PHYLOCORE_DATABASE"
# Set to turn off downloads and searches on servers.
OFFLINE_VARIABLE = "PHYLOCORE_OFFLINE"


def is_offline() -> bool:
    """Whether every download and every search on a server is turned off."""
    return os.environ.get(OFFLINE_VARIABLE, "").strip().lower() not in ("", "0", "false", "no")
