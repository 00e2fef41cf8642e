"""The methods paragraph of a report, and the works it cites."""

from phylocore.analysis.api import Analysis
from phylocore.analysis.request import Request
from phylocore.version import VERSION

_PAPER = (
    "Rodriguez Horta E, Barrat-Charlaix P, Weigt M (2019). Toward inferring Potts models for "
    "phylogenetically correlated sequence data. Entropy 21:1090."
)
_MORCOS = (
    "Morcos F et al. (2011). Direct-coupling analysis of residue coevolution captures native "
    "contacts across many protein families. PNAS 108:E1293."
)
_WEIGT = (
    "Weigt M, White RA, Szurmant H, Hoch JA, Hwa T (2009). Identification of direct residue "
    "contacts in protein–protein interaction by message passing. PNAS 106:67."
)
_APC = (
    "Dunn SD, Wahl LM, Gloor GB (2008). Mutual information without the influence of phylogeny "
    "or entropy dramatically improves residue contact prediction. Bioinformatics 24:333."
)
_METHOD_SOURCES = {
    "plm": "Ekeberg M, Hartonen T, Aurell E (2014). Fast pseudolikelihood maximization for "
    "direct-coupling analysis of protein structure from many homologous amino-acid sequences. "
    "J Comput Phys 276:341.",
    "gaussian": "Baldassi C et al. (2014). Fast and accurate multivariate Gaussian modeling of "
    "protein families. PLoS ONE 9:e92721.",
    "meanfield": _MORCOS,
    "message-passing": _WEIGT,
    "cluster-expansion": "Barton JP, De Leonardis E, Coucke A, Cocco S (2016). ACE: adaptive "
    "cluster expansion for maximum entropy graphical model inference. Bioinformatics 32:3089.",
}
_SCORES = {
    "frobenius": "the Frobenius norm of their couplings in the zero-sum gauge",
    "di": "direct information",
    "mi": "mutual information",
}


def methods_paragraph(request: Request, analysis: Analysis) -> tuple[str, list[str]]:
    """The text, with numbers in brackets, and the references that those count."""
    references: list[str] = []

    def cite(work: str | None) -> str:
        if work and work not in references:
            references.append(work)
        return f" [{references.index(work) + 1}]" if work else ""

    settings, size = request.settings, analysis.steps.size
    method = analysis.recipe(request.recommended).method
    sentences = [
        f"{size.depth:,} aligned sequences of {size.length} columns were analysed with phylocore "
        f"{VERSION} by direct coupling analysis{cite(_MORCOS)}.",
        f"Models were inferred by {method.title}{cite(_METHOD_SOURCES.get(settings.inference))}, "
        f"and pairs were ranked by {_SCORES[settings.score]}"
        + (f", with the average product correction{cite(_APC)}." if settings.apc else "."),
    ]
    if request.uses_tree:
        origin = (
            "set to"
            if settings.mu
            else f"fitted to Hamming distance against time{cite(_PAPER)}, giving"
        )
        sentences.append(
            f"The mutation rate on the tree was {origin} μ = {analysis.get(analysis.steps.mu):.3g}."
        )
    for recipe in map(analysis.recipe, request.corrections):
        source = cite(_PAPER) if "paper" in recipe.summary else ""
        sentences.append(f"“{recipe.name}”{source}: {recipe.summary}")
    if request.evidence:
        sentences.append(
            f"The noise floor comes from {settings.null_runs} alignments of independent columns "
            "evolved along the same tree and scored in the same way, at a false-discovery rate of "
            "10%."
        )
    return " ".join(sentences), references
