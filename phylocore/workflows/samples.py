"""The families that come with phylocore."""

from dataclasses import dataclass

from phylocore.analysis.api import Analysis
from phylocore.analysis.keywords import sort_choices
from phylocore.analysis.request import Request
from phylocore.analysis.runner import Runner
from phylocore.analysis.store import Store
from phylocore.domain.choices import check_choice
from phylocore.locations import app_root


@dataclass(frozen=True)
class Sample:
    """A family in `sample_data/`. `files` has its file names by their field of `Inputs`."""

    title: str
    summary: str
    files: dict[str, str]
    alphabet: str | None = None


SAMPLES = {
    "rhomboid": Sample(
        "Rhomboid proteases",
        "2,767 membrane proteins, with the structure of E. coli GlpG (PDB 2NRF).",
        {
            "alignment": "alignment.fasta.gz",
            "tree": "tree.nwk.gz",
            "structure": "2NRF.pdb.gz",
            "query_sequence": "GlpG.fasta",
        },
    ),
    "dhfr": Sample(
        "Dihydrofolate reductase",
        "4,422 enzymes, with the structure of E. coli DHFR (PDB 3QL0).",
        {"alignment": "alignment.fasta.gz", "tree": "tree.nwk.gz", "structure": "3QL0.pdb.gz"},
    ),
    "toy": Sample(
        "Toy family",
        "The paper's simulation: 4,096 sequences of 25 columns, whose true model is known.",
        {"alignment": "alignment.fasta", "tree": "tree.nwk", "truth": "truth.npz"},
        "ABCD",
    ),
}
WORKED_EXAMPLE = "rhomboid"


def sample_request(name: str) -> Request:
    """The request that analyses a sample. Raises `InputError` if `name` is not in `SAMPLES`."""
    check_choice("sample", name, tuple(SAMPLES))
    folder = app_root() / "sample_data" / name
    paths = {role: folder / file for role, file in SAMPLES[name].files.items()}
    return Request(*sort_choices(alphabet=SAMPLES[name].alphabet, **paths))


def sample(name: str) -> Analysis:
    """Open a sample, "rhomboid", "dhfr" or "toy", as `phylocore.load` opens your own files."""
    return sample_request(name).open(Runner(Store()))
