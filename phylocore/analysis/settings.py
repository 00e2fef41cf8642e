"""Every setting of an analysis, declared once with its label, help and range.

This module imports nothing heavy, so that `phylocore --help` is quick.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any

from phylocore.domain.choices import About, check_fields

DEFAULT_CORRECTIONS = ("reweighted", "tree")


def _correction_table() -> Mapping[str, Any]:
    from phylocore.analysis.corrections import CORRECTIONS

    return CORRECTIONS


def _method_table() -> Mapping[str, Any]:
    from phylocore.dca.methods import METHODS

    return METHODS


def _score_table() -> Mapping[str, Any]:
    from phylocore.dca.scores import SCORES

    return SCORES


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The settings of an analysis. `help(phylocore.load)` explains each one.

    They govern the corrections that are compared. The trained prediction always runs under the
    defaults, and `neighbours` says whether it ranks the contacts. A bad value raises InputError.
    """

    inference: Annotated[
        str,
        About(
            "Inference method",
            "The method that fits the model. Every correction is followed by the same one.",
            table=_method_table,
            expert=True,
        ),
    ] = "plm"
    regularisation: Annotated[
        float,
        About(
            "Regularisation",
            "A factor on the inference method's usual penalty, ridge or pseudocount. Higher "
            "values give smaller couplings.",
            (1e-3, 1e3),
            0.25,
            expert=True,
        ),
    ] = 1.0
    score: Annotated[
        str,
        About(
            "Pair score",
            "The score by which pairs of columns are ranked, under every correction.",
            table=_score_table,
            expert=True,
        ),
    ] = "frobenius"
    apc: Annotated[
        bool,
        About(
            "Average product correction",
            "Apply the average product correction, which subtracts from each pair's score the "
            "background that its two columns have with all others.",
            expert=True,
        ),
    ] = True
    neighbours: Annotated[
        bool,
        About(
            "Predict contacts with the network",
            "Rank a protein's contacts by the trained network, in which a pair gains support from "
            "its neighbours on the contact map. If this is off, they are ranked by the "
            "recommended correction's score alone. The prediction for mutants always uses the "
            "network.",
            expert=True,
        ),
    ] = True
    identity: Annotated[
        float,
        About(
            "Reweighting identity",
            "Sequences that are identical in at least this fraction of the columns share one "
            "vote. This sets Meff and the weights of `reweighted` and `tree`.",
            (0, 1),
            0.05,
            expert=True,
        ),
    ] = 0.8
    mu: Annotated[
        float | None,
        About(
            "Your own μ",
            "The mutation rate μ, per unit of branch length, that the corrections use in place of "
            "the fitted one.",
            (1e-30, 1e30),
            0.1,
            automatic="fitted",
        ),
    ] = None
    tree_search: Annotated[
        str,
        About(
            "Tree search",
            "How a tree is inferred when none is given, or the given one does not fit. Thorough "
            "uses maximum likelihood, and is far slower.",
            titles={"quick": "Quick", "thorough": "Thorough"},
            expert=True,
        ),
    ] = "quick"
    tree_program: Annotated[
        str,
        About(
            "Tree program",
            "The program that infers the tree. Auto uses neighbour joining for a quick search, "
            "and VeryFastTree or FastTree, if installed, for a thorough one.",
            titles={
                "auto": "Auto",
                "veryfasttree": "VeryFastTree",
                "fasttree": "FastTree",
                "neighbour-joining": "Neighbour joining",
            },
            expert=True,
        ),
    ] = "auto"
    check_tree: Annotated[
        bool,
        About(
            "Check the given tree",
            "Replace the given tree with an inferred one if it fits the alignment far worse.",
            expert=True,
        ),
    ] = True
    solver: Annotated[
        str,
        About(
            "Likelihood solver",
            "How `site`, `pair` and `pair-paper` fit frequencies on the tree: by expectation "
            "maximisation (EM), or by the paper's far slower stochastic search.",
            titles={"em": "EM", "search": "The paper's stochastic search"},
            expert=True,
        ),
    ] = "em"
    pair_steps: Annotated[
        int | None,
        About(
            "EM steps",
            "The most EM steps that `pair` and `pair-paper` take; 1 gives a quick preview. The "
            "default is 2 for `pair` on proteins, and otherwise 50.",
            (1, 100),
            automatic="automatic",
        ),
    ] = None
    pair_rows: Annotated[
        int | None,
        About(
            "Rows for the pair correction",
            "Speed up `pair` and `pair-paper` by fitting the pairs' frequencies on only this many "
            "random sequences.",
            (2, math.inf),
            500,
            automatic="all sequences",
        ),
    ] = None
    colour_by: Annotated[
        str,
        About(
            "Colour by",
            "What the structure is coloured by, in the 3D view and in the viewers' scripts.",
            titles={
                "chain": "Chain",
                "conservation": "Conservation",
                "rate": "Rate",
                "damage": "Mean damage",
            },
        ),
    ] = "conservation"
    null_runs: Annotated[
        int,
        About(
            "Simulations for the noise floor",
            "How many families with no couplings are simulated to find the noise floor, the score "
            "that phylogeny and conservation alone can reach.",
            (1, 100),
            expert=True,
        ),
    ] = 4
    seed: Annotated[
        int,
        About(
            "Seed",
            "The seed of the random numbers in annealing, sampling and the noise floor.",
            (0, 2**32 - 1),
            expert=True,
        ),
    ] = 0
    contact_atoms: Annotated[
        str,
        About(
            "Atoms",
            "The atoms between which the distance of two residues in a structure is measured: "
            "their closest heavy atoms, or their Cβ atoms.",
            titles={"heavy": "Closest heavy atoms", "beta": "Cβ atoms"},
        ),
    ] = "heavy"
    contact_cutoff: Annotated[
        float,
        About(
            "Cut-off (Å)",
            "Residues closer than this many Å in a structure are in contact.",
            (1, 100),
            0.5,
        ),
    ] = 8.0
    separation: Annotated[
        int | None,
        About(
            "Least separation",
            "Rank and judge only pairs at least this many columns apart, since neighbours in the "
            "chain always touch.",
            (1, math.inf),
            automatic="6, or 1 in a simulation",
        ),
    ] = None
    between_chains: Annotated[
        bool,
        About(
            "Only pairs between the chains",
            "In a complex, rank and judge only the pairs between its chains.",
        ),
    ] = False

    def __post_init__(self) -> None:
        check_fields(self)


@dataclass(frozen=True)
class Scope:
    """Which results a run is to have. The Python API takes these as arguments of its methods."""

    corrections: Annotated[
        tuple[str, ...],
        About(
            "Corrections",
            "The corrections for phylogeny to run and compare.",
            table=_correction_table,
        ),
    ] = DEFAULT_CORRECTIONS
    evidence: Annotated[
        bool,
        About(
            "Evidence",
            "Also find which pairs score more than phylogeny and conservation explain (the noise "
            "floor), and give a verdict on the family. This takes two or three times as long.",
        ),
    ] = False

    def __post_init__(self) -> None:
        check_fields(self)
