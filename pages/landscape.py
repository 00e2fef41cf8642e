"""The Landscape page: sample a fitted model, score sequences, or compare another model."""

from functools import partial
from typing import Any

import streamlit as st

from phylocore.analysis.step import Step
from phylocore.analysis.tables import substitutions
from phylocore.evaluate.correlation import pearson, worded
from phylocore.figures import contacts, frequencies
from phylocore.figures.landscape import components_figure, energy_histogram
from phylocore.figures.mutations import energy_scatter
from phylocore.formats.alignments.fasta import format_numbered_fasta
from phylocore.ui import controls, display, shell, tables, work
from phylocore.ui.downloads import download
from phylocore.ui.session import remembered
from phylocore.workflows import outside_model

SEQUENCE_TITLES = {
    "name": "Sequence",
    "energy": "Energy",
    "delta_energy": "ΔH from the query",
    "gaps_or_unknown_letters": "Gaps or unknown letters",
    "identity_to_query": "Identity to the query",
    "aligned_here": "Aligned here",
}

with shell.page("landscape") as session:
    analysis = session.analysis
    family, get = analysis.family, analysis.get
    headline = st.container()
    st.write(
        "A fitted model gives a probability to every possible sequence. Draw new ones to see "
        "whether it reproduces the family, or score sequences of your own. Most methods rank "
        "contacts well and yet sample poorly; Boltzmann learning, under Expert settings, is the "
        "one made for sampling."
    )
    names = session.request.corrections
    name = controls.one_of(
        names,
        "reweighted" if "reweighted" in names else session.request.recommended,
        "Whose model to use.",
    )
    recipe = analysis.recipe(name)
    work.need(session, "Fit the model", [recipe.model, recipe.energies])
    drawn, own, other = st.tabs(
        ["Draw new sequences", "Score your sequences", "Compare another model"]
    )

    with drawn, display.reporting():
        count = st.select_slider(
            "Sequences",
            (250, 500, 1000, 2000, 5000),
            500,
            help="More sequences give cleaner statistics, and take longer.",
        )
        steps: list[Step[Any]] = [
            recipe.samples(count),
            recipe.frequency_sample,
            *recipe.sample_statistics(count),
        ]
        if work.ready(session, "Draw sequences", steps):
            samples, fitted, sampled, projection = map(get, steps)
            with headline:
                display.finding(
                    "New sequences match the data's site frequencies with r = "
                    f"{worded(pearson(fitted.sites, sampled.sites))}, and its pair correlations "
                    f"with r = {worded(pearson(fitted.connected, sampled.connected))}."
                )
            left, right = st.columns(2, gap="large")
            with left:
                display.chart(
                    frequencies.site_scatter(
                        family, fitted.sites, {name: sampled.sites}, "Family's", "Samples'"
                    ),
                    "sampled sites",
                )
                display.chart(components_figure(projection, name), "principal components")
            with right:
                display.chart(
                    frequencies.pair_scatter(
                        family, fitted, {name: sampled}, "Family's", "Samples'", connected=True
                    ),
                    "sampled pairs",
                )
                energies = {
                    "the family": projection.data_energies,
                    f"drawn from {name}": projection.sample_energies,
                }
                display.chart(energy_histogram(energies, name), "energies")
            download(
                "Download as FASTA",
                lambda: format_numbered_fasta(samples.codes, samples.alphabet),
                f"samples_{name}.fasta",
            )

    with own, display.reporting():
        if upload := st.file_uploader(
            "Sequences",
            help="FASTA, aligned to the family or not. A lower energy is more probable.",
            key=session.key("sequences to score"),
        ):
            table = remembered(
                "scored sequences",
                (upload.file_id, recipe.model.key, analysis),
                lambda: session.read_once(
                    upload, partial(outside_model.sequence_table, get(recipe.model), family)
                ),
            )
            tables.table(table, "sequence_energies.csv", tables.titled(table, SEQUENCE_TITLES))

    with other, display.reporting():
        if upload := st.file_uploader(
            "A model of this alignment",
            help="phylocore's .npz, plmc's .model or adabmDCA's parameters.",
            key=session.key("model to compare"),
        ):
            theirs = remembered(
                "outside model",
                (upload.file_id, analysis),
                lambda: session.read_once(
                    upload, partial(outside_model.read_for_family, family=family)
                ),
            )
            ours, possible = get(recipe.model), substitutions(family)
            left, right = st.columns(2, gap="large")
            with left:
                if recipe.method.has_couplings and theirs.couplings.any():
                    models = {name: ours, "your model": theirs}
                    scores = {k: outside_model.pair_scores(m, family) for k, m in models.items()}
                    display.chart(
                        contacts.rank_scatter(family, scores, analysis.counted), "model ranks"
                    )
                else:
                    st.info("One of the two models has no couplings, so it ranks no pairs.")
            with right:
                display.chart(
                    energy_scatter(
                        analysis.mutation_table(name)["mutant"],
                        theirs.single_mutant_energies(family.query)[possible],
                        "ΔH under your model",
                        {name: analysis.energies(name).singles[possible]},
                    ),
                    "model mutants",
                )
