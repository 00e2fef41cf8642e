"""How many true pairs of paralogues are found, and whether pairing can fake an interaction."""

import csv
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import click
import numpy as np

from benchmarks.common import FOLDER, print_table
from phylocore.analysis.api import Analysis
from phylocore.analysis.reading import read_family
from phylocore.family.inputs import Inputs
from phylocore.formats.alignments.read import read_records
from phylocore.formats.notes import Notes
from phylocore.formats.source import Source

# Each row's species and its letters in the two families. A missing partner is an empty text.
type Rows = list[tuple[str, str, str]]
_CONFIDENCE_BANDS = (0, 0.5, 0.8, 0.95, 1.01)


def records(path: Path) -> list[tuple[str, str]]:
    """The header and the letters of each row of an alignment file."""
    found = read_records(Source.of(path), Notes())
    return list(zip(found.headers, found.rows, strict=True))


def true_pairs(data: Path) -> Rows:
    """The kinases and regulators in `data`/partners, with each row holding two true partners."""
    folder = data / "partners"
    first, second = (
        {header.split()[0]: (header.partition("OS=")[2], row) for header, row in records(path)}
        for path in (folder / "kinases.fasta.gz", folder / "regulators.fasta.gz")
    )
    with (folder / "true_pairs.csv").open() as file:
        return [(*first[left], second[right][1]) for left, right in list(csv.reader(file))[1:]]


def by_species(path: Path) -> dict[str, list[str]]:
    """The rows of a Pfam alignment, by the UniProt species code that ends each name.

    Codes that start with 9 stand for whole groups of species, and are left out.
    """
    rows = defaultdict(list)
    for header, row in records(path):
        if not (species := header.split("/")[0].rpartition("_")[2]).startswith("9"):
            rows[species].append(row)
    return rows


def halves(path: Path) -> Rows:
    """Rows of a Pfam alignment cut in two, so that each domain's halves stand in for partners."""
    chosen = [(name, rows) for name, rows in by_species(path).items() if 1 < len(rows) <= 40]
    cut = len(records(path)[0][1]) // 2
    return [(name, row[:cut], row[cut:]) for name, rows in chosen for row in rows]


def some_species(rows: Rows, count: int, seed: int = 0) -> Rows:
    """The rows of `count` species, chosen at random."""
    names = sorted({name for name, *_ in rows})
    kept = set(np.random.default_rng(seed).permutation(names)[:count])
    return [row for row in rows if row[0] in kept]


def paired(rows: Rows) -> Analysis:
    """The analysis of the rows after phylocore has paired them from two separate files.

    The second file is shuffled, except for its first row. True partners are named with the same
    number, such as A7 and B7.
    """
    order = [0, *1 + np.random.default_rng(0).permutation(len(rows) - 1)]
    with tempfile.TemporaryDirectory() as folder:
        sources = [Source.of(Path(folder, name)) for name in "AB"]
        for side, (source, own) in enumerate(zip(sources, (range(len(rows)), order), strict=True)):
            present = (at for at in own if rows[at][1 + side])
            source.path.write_text(
                "".join(
                    f">{source.name}{at} OS={rows[at][0]}\n{rows[at][1 + side]}\n" for at in present
                )
            )
        return Analysis(read_family(Inputs(sources[0], partner=sources[1])))


def accuracy(title: str, rows: Rows) -> list[str]:
    """A table row: the share of the true pairs that pairing finds, overall and by confidence."""
    started = time.perf_counter()
    pairing = paired(rows).family.pairing
    seconds = time.perf_counter() - started
    right = np.array([a[1:] == b[1:] for a, b in zip(*pairing.names, strict=True)])
    band = np.digitize(pairing.confidence, _CONFIDENCE_BANDS)
    bands = (right[band == each] for each in range(1, len(_CONFIDENCE_BANDS)))
    complete = sum(all(row) for row in rows)
    return [
        title,
        f"{complete:,}",
        f"{(1 / pairing.paralogues.max(axis=0)).mean():.2f}",
        f"{right.sum() / complete:.3f}",
        f"{pairing.confidence.mean():.2f}",
        *(f"{each.mean():.2f} of {len(each):,}" if len(each) else "" for each in bands),
        f"{seconds:.1f}",
    ]


def with_known_pairs(data: Path) -> Iterator[tuple[str, Rows]]:
    """The titled sets of rows whose true partners are known, for `accuracy`."""
    rows, random = true_pairs(data), np.random.default_rng(0)
    yield "kinases and regulators", rows
    yield "120 of their species", some_species(rows, 120)
    yield "40 of their species", some_species(rows, 40)
    thinned = [(name, a * (random.random() < 0.6), b) for name, a, b in rows[1:]]
    yield "40% of the kinases missing", rows[:1] + thinned
    for path in sorted(data.glob("*/PF*/alignment.fasta")):
        if len(cut := halves(path)) > 500:
            yield f"halves of {path.parent.parent.name}/{path.parent.name}", cut[:5000]


def to_test(data: Path) -> Iterator[tuple[str, Rows]]:
    """The titled sets of rows for `interaction`: true partners, and non-interacting families."""
    rows, random = true_pairs(data), np.random.default_rng(0)
    kunitz, pdz = (by_species(data / f"large/{n}/alignment.fasta") for n in ("PF00014", "PF00595"))
    strangers = [row for own in pdz.values() for row in own]
    yield "kinases and regulators", rows
    for count in (180, 40, 10):
        some = some_species(rows, count)
        yield f"{count} of their species", some
        yield (
            f"{count} species: kinases and random PDZ domains",
            [
                (name, kinase, strangers[random.integers(len(strangers))])
                for name, kinase, _ in some
            ],
        )
        # The hardest case: the two chains have exactly the same history, and no couplings.
        joined = paired([(f"s{at}", *row[1:]) for at, row in enumerate(some)])
        family = joined.family
        cut, twin = (family.numbering.chain == 0).sum(), joined.steps.uncoupled_twin(99)
        texts = map(family.alignment.alphabet.decode, joined.get(twin.codes))
        species = (some[int(name[1:])][0] for name in family.alignment.names)
        yield (
            f"{count} species: one tree and no couplings",
            [(name, text[:cut], text[cut:]) for name, text in zip(species, texts, strict=True)],
        )
    for most, most_pdz in ((12, 12), (1, 30)):
        both = [name for name in kunitz if name in pdz]
        left = [(name, row, "") for name in both for row in kunitz[name][:most]]
        right = [(name, "", row) for name in both for row in pdz[name][:most_pdz]]
        yield f"Kunitz and PDZ domains, up to {most} and {most_pdz} a species", left + right


def interaction(title: str, rows: Rows) -> list[str]:
    """A table row: the interaction test's ratio and finding, under `reweighted` and `tree`."""
    analysis = paired(rows)
    found = [analysis.get(analysis.recipe(name).interaction) for name in ("reweighted", "tree")]
    pairing = analysis.family.pairing
    return [
        title,
        f"{len(pairing.species):,}",
        f"{pairing.confidence.mean():.2f}",
        *(f"{each.ratio:.2f}" + " coevolve" * each.is_clear for each in found),
    ]


@click.command(help=__doc__)
@click.option("--data", type=FOLDER, required=True, help="The folder with partners/ and large/.")
@click.option("--interactions", is_flag=True, help="Run the interaction test, which is slower.")
def main(data: Path, interactions: bool) -> None:
    """Print the accuracy of pairing or, with --interactions, the interaction test's results."""
    if interactions:
        titles = ["families", "pairs", "mean confidence", "ratio, reweighted", "ratio, tree"]
        print_table(titles, (interaction(*each) for each in to_test(data)))
        return
    bands = (f"right, from {low}" for low in _CONFIDENCE_BANDS[:-1])
    titles = ["families", "true pairs", "chance", "found", "mean confidence", *bands, "seconds"]
    print_table(titles, (accuracy(*each) for each in with_known_pairs(data)))


if __name__ == "__main__":
    main()
