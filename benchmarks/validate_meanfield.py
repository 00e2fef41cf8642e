"""Compare mean-field DCA with that of EVcouplings, which must be importable.

EVcouplings needs NumPy below 2.4.
"""

from dataclasses import replace
from pathlib import Path

import click
import numpy as np
from evcouplings.align import Alignment
from evcouplings.couplings.mean_field import MeanFieldDCA

from phylocore.analysis.api import Analysis
from phylocore.analysis.reading import read_family
from phylocore.analysis.settings import Settings
from phylocore.dca.information import direct_information, mutual_information
from phylocore.domain.arrays import upper
from phylocore.evaluate.correlation import pearson
from phylocore.family.inputs import Inputs
from phylocore.formats.source import Source


@click.command(help=__doc__)
@click.argument("alignment", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def main(alignment: Path) -> None:
    """Print how closely the two tools' scores agree.

    Each tool gets the same kept rows and columns, and does its own weighting and counting.
    """
    family = read_family(Inputs(Source.of(alignment)))
    kept = family.alignment
    if not family.numbering.has_residue.all():
        raise click.ClickException("EVcouplings drops the query's gaps. Choose a query with none.")
    rows = {f"s{n}/1-{kept.length}": kept.alphabet.decode(row) for n, row in enumerate(kept.codes)}
    peer = MeanFieldDCA(Alignment.from_dict(rows)).fit(theta=0.8, pseudo_count=0.5)

    analysis = Analysis(family, Settings(inference="meanfield"))
    model, data = analysis.model("reweighted"), analysis.frequencies("reweighted")
    with_pseudocount = replace(data, sites=(data.sites + 1 / kept.alphabet.size) / 2)
    compared = {
        "Frobenius norm, gap included": (
            np.linalg.norm(model.couplings, axis=(1, 2)),
            peer.fn_scores,
        ),
        "direct information": (upper(direct_information(model, with_pseudocount)), peer.di_scores),
        "mutual information": (upper(mutual_information(data)), peer.mi_scores_raw),
    }
    click.echo(f"{kept.depth} × {kept.length}; Meff {data.size:.1f} here, {peer.N_eff:.1f} there")
    for name, (own, theirs) in compared.items():
        gap = np.abs(own - upper(theirs)).max() / own.max()
        click.echo(
            f"{name}: r = {pearson(own, upper(theirs)):.6f}, largest gap {gap:.1e} of the top score"
        )


if __name__ == "__main__":
    main()
