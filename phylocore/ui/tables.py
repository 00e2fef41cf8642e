"""Tables on screen: few columns, with plain titles. Their downloads have every column and row."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from phylocore.analysis.prediction import PREDICTION
from phylocore.analysis.tables import PROBABILITY, Table
from phylocore.domain.family import Family
from phylocore.figures.style import COLOURS
from phylocore.formats.csv_text import format_csv
from phylocore.ui.downloads import download
from phylocore.ui.session import Session

MOST_ROWS = 1000


def table(columns: Table, file_name: str, shown: Table | None = None, **more: Any) -> None:
    """Show up to `MOST_ROWS` rows of a table as plain text, with a button for the whole CSV.

    `shown` takes the place of `columns` on screen only. `more` goes to `st.dataframe`.
    """
    frame = pd.DataFrame(_first_rows(shown or columns)).convert_dtypes()
    st.dataframe(frame.round(3), hide_index=True, placeholder="", **more)
    rows = len(next(iter(columns.values())))
    with st.container(horizontal=True, vertical_alignment="center"):
        download("Download as CSV", lambda: format_csv(columns), file_name)
        if rows > MOST_ROWS:
            st.caption(f"The first {MOST_ROWS:,} rows are shown. The file has all {rows:,}.")


def titled(columns: Table, titles: dict[str, str]) -> Table:
    """The columns that `titles` names, in its order and renamed. Missing ones are skipped."""
    return {title: columns[name] for name, title in titles.items() if name in columns}


def has_verdict(session: Session) -> bool:
    """Whether everything that the verdict needs has been computed for the current study."""
    return not session.runner.pending(session.analysis.verdict_steps(session.request.corrections))


def ranked_pairs(session: Session, name: str) -> tuple[Callable[[], Table], str]:
    """A function that makes the table of ranked pairs, and the name of that table's file.

    `name` is a correction or the prediction. The table has the evidence columns only if they have
    been computed. Every page gets it here, so that a file has the same content wherever it is
    saved.
    """
    analysis = session.analysis
    recipe = analysis.recipe("tree" if name == PREDICTION else name)
    evidence = has_verdict(session) and analysis.has(analysis.steps.changes)
    if evidence and recipe.pipeline.ranks_pairs:
        evidence = analysis.has(recipe.noise_floor)
    is_main = name == analysis.answers(session.request.corrections).for_contacts
    file_name = "contacts.csv" if is_main else f"ranked_pairs_{name}.csv"
    return partial(analysis.contact_table, name, evidence=evidence), file_name


def pair_table(session: Session, name: str, *, is_wide: bool = False, **more: Any) -> None:
    """Show the ranked pairs of a correction or the prediction. `is_wide` adds more columns."""
    make, file_name = ranked_pairs(session, name)
    columns = make()
    bar = st.column_config.ProgressColumn(
        format="%.2f", width=110, min_value=0, max_value=1, color=COLOURS[PREDICTION]
    )
    more["column_config"] = {PROBABILITY.capitalize(): bar}
    table(columns, file_name, _pairs_on_screen(session.analysis.family, columns, is_wide), **more)


def _pairs_on_screen(family: Family, columns: Table, is_wide: bool) -> Table:
    pairs, labels = _first_rows(columns), family.numbering.labels()
    ends = (np.searchsorted(family.numbering.column, pairs[f"column_{end}"]) for end in "ij")
    shown: Table = {"Pair": [f"{labels[i]} – {labels[j]}" for i, j in zip(*ends, strict=True)]}
    value, atoms = (PROBABILITY, "cb_") if PROBABILITY in pairs else ("score", "")
    shown |= titled(pairs, {value: value.capitalize(), f"{atoms}distance": "Å apart"})
    if f"{atoms}contact" in pairs:
        words = {True: "hit", False: "miss", None: "skipped"}
        shown["Check"] = [words[contact] for contact in pairs[f"{atoms}contact"]]
    start = f"{atoms}distance_"
    own = {title.removeprefix(start): pairs[title] for title in pairs if title.startswith(start)}
    if own and is_wide:
        shown |= {f"Å in {name}": distances for name, distances in own.items()}
    elif own:
        distances = np.array(list(own.values()))
        closest = np.array(list(own))[np.nan_to_num(distances, nan=np.inf).argmin(axis=0)]
        shown["Closest in"] = np.where(np.isnan(distances).all(axis=0), "", closest)
    if "above_floor" in pairs and value == "score":
        flags = zip(pairs["above_floor"], pairs["one_clade"], strict=True)
        shown["Floor"] = [
            ("above" if above else "below") + ", one clade" * bool(clade) for above, clade in flags
        ]
    if is_wide:
        shown |= titled(pairs, {"separation": "Separation", "joint_changes": "Joint changes"})
    if is_wide and "structure_i" in pairs:
        numbers = zip(pairs["structure_i"], pairs["structure_j"], strict=True)
        shown["In the structure"] = [f"{i} – {j}" if i and j else None for i, j in numbers]
    return shown


def _first_rows(columns: Table) -> Table:
    return {name: values[:MOST_ROWS] for name, values in columns.items()}
