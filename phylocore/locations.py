"""Where the app's own files and the user's stored data live."""

import os
from pathlib import Path

import platformdirs

PACKAGE = Path(__file__).resolve().parent


def app_root() -> Path:
    """The folder with `app.py`, `pages/` and `sample_data/`, in a wheel or a checkout."""
    installed = PACKAGE / "_app"
    return installed if installed.is_dir() else PACKAGE.parent


def cache_folder() -> Path:
    """Stored results, which can always be computed again."""
    return Path(os.environ.get("PHYLOCORE_CACHE") or platformdirs.user_cache_dir("phylocore"))


def data_folder() -> Path:
    """The app's workspaces and uploads, which cannot."""
    return Path(os.environ.get("PHYLOCORE_DATA") or platformdirs.user_data_dir("phylocore"))


# Names the saved analysis that `phylocore app RESULTS` opens.
OPENED_VARIABLE = "PHYLOCORE_OPEN"
