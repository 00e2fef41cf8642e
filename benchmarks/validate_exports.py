"""Load exports with the other tools' own readers, and compare the numbers.

    python -m benchmarks.validate_exports ALIGNMENT STRUCTURE [CHECK ...]

Needs evcouplings, adabmDCA and conkit to be importable, and pymol on PATH. The model is
random, so that a transposed or misplaced block cannot go unnoticed.

Each check writes its export at `path`, and returns the other tool's numbers and then ours.
"""

import argparse
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from phylocore.analysis.reading import read_family
from phylocore.domain.arrays import pair_count, square, upper
from phylocore.domain.numbering import Numbering
from phylocore.domain.potts import PottsModel
from phylocore.domain.training import Frequencies, independent_pairs
from phylocore.family.inputs import Inputs
from phylocore.formats import contacts, models, viewers
from phylocore.formats.source import Source

TOLERANCE = 1e-3
MEASURE_DASHES = """
python
import math
for name in cmd.get_names_of_type("object:measurement"):
    ends = cmd.get_session(name, 1)["names"][0][5][2][0][1]
    for at in range(0, len(ends), 6):
        print("dash", math.dist(ends[at : at + 3], ends[at + 3 : at + 6]))
python end
"""


def random_model(family):
    """A Potts model of the family's size, with random fields and couplings."""
    length, alphabet = family.alignment.length, family.alignment.alphabet
    random, q = np.random.default_rng(0), alphabet.size
    couplings = random.normal(0, 0.1, (pair_count(length), q, q)).astype(np.float32)
    return PottsModel(alphabet, random.normal(size=(length, q)), couplings)


def random_scores(family):
    """A symmetric (L, L) table of random scores."""
    length = family.alignment.length
    return square(np.random.default_rng(0).normal(size=pair_count(length)), length)


def check_plmc(family, inputs, path):
    """The single mutants' energies, as EVcouplings reads them from a plmc model file."""
    from evcouplings.couplings.model import CouplingsModel

    model = random_model(family)
    sites = np.full(model.fields.shape, 1 / model.alphabet.size)
    frequencies = Frequencies(model.alphabet, 100.0, sites, independent_pairs(sites))
    with path.open("wb") as stream:
        models.write_plmc(stream, model, family.numbering, frequencies)
    theirs, numbers = CouplingsModel(str(path)), models.single_numbers(family.numbering)
    energies = [[-theirs.smm(at, letter) for letter in model.alphabet.letters] for at in numbers]
    return energies, model.single_mutant_energies(family.query)


def check_adabmdca(family, inputs, path):
    """The first 100 rows' energies, as adabmDCA computes them from an exported model."""
    import torch
    from adabmDCA.io import load_params
    from adabmDCA.statmech import compute_energy

    model, codes = random_model(family), family.alignment.codes[:100]
    with path.open("wb") as stream:
        models.write_adabmdca(stream, model)
    theirs = load_params(
        str(path), tokens=model.alphabet.letters, device=torch.device("cpu"), dtype=torch.float64
    )
    one_hot = torch.from_numpy(np.eye(model.alphabet.size)[codes])
    return compute_energy(one_hot, theirs).numpy(), model.energies(codes)


def check_evcouplings(family, inputs, path):
    """The scores in an EVcouplings table, each beside ours for the pair that EVcouplings finds.

    Its pipeline reads the table with pandas, and finds each pair by segment and position. The
    family is cut into two chains here, and the second is numbered from 5.
    """
    import pandas as pd
    from evcouplings.couplings.mapping import Segment, SegmentIndexMapper

    length, half = family.alignment.length, family.alignment.length // 2
    places = np.arange(length)
    residues = np.where(places < half, places + 1, places - half + 5)
    numbering = Numbering(places + 1, residues, "A" * length, 1 * (places >= half), places)
    segments = (
        Segment("aa", "a", 1, half, segment_id="A_1"),
        Segment("aa", "b", 5, residues[-1], segment_id="B_1"),
    )
    scores, place = random_scores(family), SegmentIndexMapper(True, 0, *segments)
    path.write_text(contacts.format_evcouplings(scores, numbering))
    table = pd.read_csv(path)
    rows = table.itertuples()
    return table.cn, [scores[place(r.segment_i, r.i), place(r.segment_j, r.j)] for r in rows]


def conkit_scores(path, kind, numbers):
    """ConKit's score for each pair of these positions."""
    import conkit.io

    found = {contact.id: contact.raw_score for contact in conkit.io.read(str(path), kind).top_map}
    pairs = np.transpose(np.triu_indices(len(numbers), 1))
    return [found[numbers[i], numbers[j]] for i, j in pairs]


def check_ccmpred(family, inputs, path):
    """The scores, as ConKit reads them from a CCMpred matrix, where the lowest is shifted to 0."""
    scores = random_scores(family)
    path.write_text(contacts.format_ccmpred(scores, family.numbering, family.input_length))
    ours = upper(scores)
    return conkit_scores(path, "ccmpred", family.numbering.column), ours - ours.min()


def check_casp(family, inputs, path):
    """The scores, as ConKit reads them from a CASP RR file, where they run from 0 to 1."""
    scores, known = random_scores(family), family.numbering.has_residue
    path.write_text(contacts.format_casp_rr(scores, family.numbering))
    ours, numbers = upper(scores[np.ix_(known, known)]), models.single_numbers(family.numbering)
    return conkit_scores(path, "casprr", numbers[known]), (ours - ours.min()) / np.ptp(ours)


def check_pymol(family, inputs, path):
    """The lengths in Å of the dashes that PyMOL draws from an exported script."""
    structure, script = family.structure, path.with_suffix(".pml")
    mapped = np.flatnonzero(structure.mapped)
    i, j = mapped[:-4], mapped[4:]
    text = viewers.format_pymol(
        viewers.Scene(
            structure,
            "CA",
            "#CCCCCC",
            ["#6B1F45"] * len(structure.chain),
            [("contact", "#009E73", np.column_stack([i, j]))],
        )
    )
    script.write_text(text + MEASURE_DASHES)
    command = ["pymol", "-cq", inputs.structure.path.resolve(), script]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    drawn = [float(line.split()[1]) for line in lines if line.startswith("dash ")]
    return sorted(drawn), sorted(np.linalg.norm(structure.trace[i] - structure.trace[j], axis=1))


CHECKS = {
    "plmc": check_plmc,
    "adabmdca": check_adabmdca,
    "evcouplings": check_evcouplings,
    "ccmpred": check_ccmpred,
    "casp": check_casp,
    "pymol": check_pymol,
}


def main():
    """Run the named checks, or all of them, and fail at the first that disagrees."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("alignment", type=Source.of)
    parser.add_argument("structure", type=Source.of)
    parser.add_argument("checks", nargs="*", help=f"any of {', '.join(CHECKS)}; all by default")
    arguments = parser.parse_args()
    inputs = Inputs(arguments.alignment, structure=arguments.structure)
    family = read_family(inputs)
    for name in arguments.checks or CHECKS:
        with TemporaryDirectory() as folder:
            theirs, ours = map(np.array, CHECKS[name](family, inputs, Path(folder, name)))
        np.testing.assert_allclose(theirs, ours, atol=TOLERANCE)
        print(f"{name}: {ours.size:,} values agree to {np.abs(theirs - ours).max():.1e}")


if __name__ == "__main__":
    main()
