"""The smaller commands: `simulate`, `score` and `cache`."""

from pathlib import Path
from typing import Any

import click

from phylocore.cli import options
from phylocore.cli.options import PATH
from phylocore.domain.shell import command_line
from phylocore.family.inputs import Inputs, ReadOptions
from phylocore.simulate.design import Simulation


@click.command()
@options.out
@options.options_of(Simulation)
@click.option("--model", type=PATH, metavar="FILE", help="Evolve this model instead of a toy one.")
def simulate(out: Path, model: Path | None, **design: Any) -> None:
    """Simulate a family by evolving a known model along a tree.

    Writes the alignment, the tree and the true model, and prints the command that analyses them.
    The defaults give the paper's toy family.
    """
    from phylocore.formats.models import read_model
    from phylocore.formats.source import Source
    from phylocore.simulate.family import simulate as simulate_family
    from phylocore.workflows.output_folder import OutputFolder
    from phylocore.workflows.simulated import FILE_NAMES, simulated_files

    given = read_model(Source.of(model)).model if model else None
    family = simulate_family(Simulation(**design), model=given)
    files = {FILE_NAMES[role]: write for role, write in simulated_files(family).items()}
    OutputFolder(out, ledger="simulation").publish(files)
    alignment, tree, truth = (str(out / name) for name in files)
    words = ["phylocore", "run", alignment, "--tree", tree, "--truth", truth]
    words += ["--alphabet", family.alignment.alphabet.name, "--out", str(out / "results")]
    click.echo(f"Analyse it with:\n{command_line(words)}")


@click.command()
@click.argument("alignment", type=PATH)
@click.option(
    "--model",
    type=PATH,
    metavar="FILE",
    required=True,
    help="The saved model, in npz, plmc or adabmDCA format.",
)
@options.options_of(Inputs, only=["mutants"])
@click.option(
    "--sequences", type=PATH, metavar="FILE", help="Score the whole sequences in this file."
)
@click.option(
    "--sample",
    type=click.IntRange(1, 10**6),
    metavar="N",
    help="Draw N new sequences from the model, and print them as FASTA.",
)
@click.option("--seed", type=click.IntRange(0), default=0, help="The random seed for --sample.")
@options.options_of(ReadOptions)
def score(
    model: Path, sequences: Path | None, sample: int | None, seed: int, **choices: Any
) -> None:
    """Use a saved model to score mutants, or score or draw sequences.

    ALIGNMENT is the family that the model describes, and supplies the query and its numbering. By
    default this prints the energy change of every single mutant, as CSV; positive is harmful. Give
    one of --mutants, --sequences and --sample for something else.
    """
    from phylocore.analysis.keywords import sort_choices
    from phylocore.formats.csv_text import format_csv
    from phylocore.formats.source import Source
    from phylocore.workflows import outside_model

    if sum(map(bool, (choices["mutants"], sequences, sample))) > 1:
        raise click.UsageError("Give only one of --mutants, --sequences and --sample.")
    family, potts = outside_model.open_with_model(*sort_choices(**choices)[:2], Source.of(model))
    if sample:
        click.echo(outside_model.sampled_fasta(potts, sample, seed), nl=False)
    elif sequences:
        click.echo(
            format_csv(outside_model.sequence_table(potts, family, Source.of(sequences))), nl=False
        )
    else:
        click.echo(outside_model.mutants_csv(potts, family), nl=False)


@click.command()
@click.option("--clear", is_flag=True, help="Delete all stored results. Uploads are not touched.")
def cache(clear: bool) -> None:
    """Show the folder and size of the stored results, or clear them."""
    from phylocore.analysis.store import Store

    store = Store()
    if clear:
        store.clear(everyones=True)
    size = store.size(everyones=True)
    click.echo(
        f"{store.folder} holds {size / 1e6:,.1f} MB, of at most {store.limit / 1e6:,.0f} MB."
    )
