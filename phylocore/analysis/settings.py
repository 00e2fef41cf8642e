"""Every setting of an analysis, declared once. Imports nothing heavy."""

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
    """These change the comparison. The prediction heeds only `neighbours`."""

    inference: Annotated[
        str,
        About(
            "Inference method",
            "How every correction's model is fitted.",
            table=_method_table,
            expert=True,
        ),
    ] = "plm"
    regularisation: Annotated[
        float,
        About(
            "Regularisation",
            "Multiplies the method's own penalty, ridge or pseudocount.",
            (1e-3, 1e3),
            0.25,
            expert=True,
        ),
    ] = 1.0
    score: Annotated[
        str,
        About(
            "Pair score",
            "What every correction's pairs are ranked by.",
            table=_score_table,
            expert=True,
        ),
    ] = "frobenius"
    apc: Annotated[
        bool,
        About(
            "Average product correction",
            "Remove what a column adds to all its pairs' scores alike.",
            expert=True,
        ),
    ] = True
    neighbours: Annotated[
        bool,
        About(
            "Support from neighbours",
            "Predict contacts by the network, in which a pair gains from those around it. Without "
            "that, contacts are ranked by the recommended correction's score alone. The "
            "prediction for mutants always uses the network.",
            expert=True,
        ),
    ] = True
    identity: Annotated[
        float,
        About(
            "Reweighting identity",
            "In `reweighted`, `tree` and Meff, sequences at least this alike share one vote.",
            (0, 1),
            0.05,
            expert=True,
        ),
    ] = 0.8
    mu: Annotated[
        float | None,
        About(
            "Your own μ",
            "The mutation rate that the corrections use, per unit of branch length.",
            (1e-30, 1e30),
            0.1,
            automatic="fitted",
        ),
    ] = None
    tree_search: Annotated[
        str,
        About(
            "Tree search",
            "Used when no tree is given. Thorough is maximum likelihood, and far slower.",
            titles={"quick": "Quick", "thorough": "Thorough"},
            expert=True,
        ),
    ] = "quick"
    tree_program: Annotated[
        str,
        About(
            "Tree program",
            "Auto joins neighbours, unless the search is thorough.",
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
            "Infer a tree in place of one that fits the alignment far worse.",
            expert=True,
        ),
    ] = True
    solver: Annotated[
        str,
        About(
            "Likelihood solver",
            "For `site` and `pair`. The paper's search is far slower than EM.",
            titles={"em": "EM", "search": "The paper's stochastic search"},
            expert=True,
        ),
    ] = "em"
    pair_steps: Annotated[
        int | None,
        About(
            "EM steps",
            "The most steps that `pair` takes; 1 is a quick preview.",
            (1, 100),
            automatic="automatic",
        ),
    ] = None
    pair_rows: Annotated[
        int | None,
        About(
            "Subsample",
            "Correct the pairs on this many random sequences.",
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
            "Null runs",
            "The number of simulated families behind the noise floor.",
            (1, 100),
            expert=True,
        ),
    ] = 4
    seed: Annotated[
        int,
        About("Seed", "For annealing, sampling and the noise floor.", (0, 2**32 - 1), expert=True),
    ] = 0
    contact_atoms: Annotated[
        str,
        About(
            "Atoms",
            "Between which atoms two residues' distance is measured.",
            titles={"heavy": "Closest heavy atoms", "beta": "Cβ atoms"},
        ),
    ] = "heavy"
    contact_cutoff: Annotated[
        float,
        About("Cut-off (Å)", "Residues closer than this many Å are in contact.", (1, 100), 0.5),
    ] = 8.0
    separation: Annotated[
        int | None,
        About(
            "Least separation",
            "Pairs count when this far apart in the chain, since neighbours always touch.",
            (1, math.inf),
            automatic="6, or 1 in a simulation",
        ),
    ] = None
    between_chains: Annotated[
        bool, About("Only pairs between the chains", "In a complex, count no pair within a chain.")
    ] = False

    def __post_init__(self) -> None:
        check_fields(self)


@dataclass(frozen=True)
class Scope:
    """Which results a run is to have. In Python these are arguments of the methods instead."""

    corrections: Annotated[
        tuple[str, ...],
        About("Corrections", "The corrections to compare.", table=_correction_table),
    ] = DEFAULT_CORRECTIONS
    evidence: Annotated[bool, About("Evidence", "Add the noise floor and the verdict.")] = False

    def __post_init__(self) -> None:
        check_fields(self)
