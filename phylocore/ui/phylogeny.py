"""The spectrum, and the clades behind the eigenvalue that a visitor picks on it."""

from collections.abc import Mapping

import numpy as np
import streamlit as st

from phylocore.evaluate.correlation import pearson
from phylocore.evaluate.modes import main_clades, share_between_clades
from phylocore.evaluate.spectrum import Spectrum
from phylocore.figures.frequencies import spectrum_figure
from phylocore.figures.modes import columns_of_mode, sequences_along_mode
from phylocore.figures.trees import Drawing, draw_tree
from phylocore.formats.notes import listed
from phylocore.ui import display
from phylocore.ui.session import Session, remembered
from phylocore.ui.text import literal

# A mode that correlates this strongly with the rows' number of gaps mostly reflects gaps.
_MOSTLY_GAPS = 0.7
# Clades that explain less than this share of a mode's spread hardly explain it.
_HARDLY = 0.1


def tree_drawing(session: Session) -> Drawing:
    """The layout of the current family's tree.

    It is remembered, since laying out a large tree takes a good part of a second.
    """
    analysis = session.analysis
    step = analysis.steps.tree
    return remembered("drawing", step.key, lambda: draw_tree(analysis.get(step).ladderised()))


@st.fragment
def spectrum_and_mode(session: Session, spectra: Mapping[str, Spectrum]) -> None:
    """Show the spectra, and the mode (eigenvector) picked on them, before and after `pair`.

    This is a fragment, so that picking an eigenvalue does not draw the rest of the page again.
    """
    analysis, family = session.analysis, session.analysis.family
    modes = {name: analysis.get(analysis.recipe(name).modes) for name in ("naive", "pair")}
    count = min(len(each.eigenvalues) for each in modes.values())
    key = session.key(f"mode, to {count}")

    def pick() -> None:
        for point in st.session_state["spectra"].selection.points[:1]:
            st.session_state[key] = min(round(point["x"]), count)

    rank = st.session_state.get(key, 1)
    figure = spectrum_figure(spectra, count, rank)
    display.chart(figure, "spectra", on_select=pick, selection_mode="points")
    if count < 2:
        return
    st.subheader("What an eigenvalue is made of", anchor=False)
    st.slider("Rank of the eigenvalue (or click its point on the spectrum)", 1, count, key=key)
    drawing = tree_drawing(session)
    clade = remembered("clades", analysis.steps.tree.key, lambda: main_clades(drawing.tree))
    before, after = (each.positions[rank - 1] for each in modes.values())
    after = after * (1 if before @ after >= 0 else -1)  # An eigenvector's sign is arbitrary.
    of_row = clade[drawing.tree.leaf_of_row]
    first, second = (each.eigenvalues[rank - 1] for each in modes.values())
    shares = {name: each.shares[rank - 1] for name, each in modes.items()}
    carriers = [family.numbering.labels()[at] for at in np.argsort(-shares["naive"])[:3]]
    old, new = (share_between_clades(each, of_row) for each in (before, after))
    st.write(
        "Each eigenvalue belongs to a **mode**: a set of letters that tend to occur together. Each "
        "dot is a sequence, placed by how many of those letters it has. Where the colours come "
        f"apart, the mode is ancestry. Here the coloured clades explain **{old:.0%}** of the "
        f"spread along mode {rank}, and {new:.0%} along mode {rank} of the corrected frequencies. "
        "The corrected mode is computed afresh, and may be made of other letters. Before the "
        f"correction, the columns {literal(listed(carriers))} contribute most to the mode."
        + " A mode that clades hardly explain comes from couplings, finer clades or noise."
        * (old < _HARDLY)
    )
    gaps = (family.alignment.codes == 0).sum(axis=1)
    if family.alignment.alphabet.has_gap and abs(pearson(before, gaps)) > _MOSTLY_GAPS:
        st.info(
            "This mode mostly sets fragments, with their runs of gaps, apart from whole sequences."
        )
    panels = {
        f"Before: eigenvalue {first:.1f}": before,
        f"After pair: eigenvalue {second:.1f}": after,
    }
    display.chart(sequences_along_mode(family, drawing, clade, panels), "sequences along a mode")
    display.chart(columns_of_mode(family, shares), "columns of a mode")
