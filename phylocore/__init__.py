"""Direct coupling analysis that takes a family's phylogeny into account.

`phylocore.load("family.fasta")` reads a family and returns an `Analysis`, whose methods give its
contacts, mutant effects and models. `phylocore.sample("rhomboid")` does the same for a bundled
family. Bad input raises `PhylocoreError`.
"""

import importlib
from typing import TYPE_CHECKING, Any

from phylocore.version import VERSION as __version__

if TYPE_CHECKING:
    from phylocore.analysis.api import Analysis, load
    from phylocore.analysis.settings import Settings
    from phylocore.domain.errors import PhylocoreError
    from phylocore.workflows.samples import sample

# Imported on first use, so that `phylocore --help` does not wait for numba.
_HOMES = {
    "load": "phylocore.analysis.api",
    "Analysis": "phylocore.analysis.api",
    "Settings": "phylocore.analysis.settings",
    "PhylocoreError": "phylocore.domain.errors",
    "sample": "phylocore.workflows.samples",
}
__all__ = ["Analysis", "PhylocoreError", "Settings", "__version__", "load", "sample"]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'phylocore' has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name]), name)
