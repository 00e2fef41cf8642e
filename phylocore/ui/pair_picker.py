"""One selected pair, shared by a contact map and a table."""

import plotly.graph_objects as go
import streamlit as st

from phylocore.analysis.tables import Table
from phylocore.domain.arrays import Floats, Mask
from phylocore.domain.errors import InputError
from phylocore.evaluate.contacts import ranked_pairs
from phylocore.ui import display
from phylocore.ui.session import remembered


class PairPicker:
    """Starts at the best pair, and again whenever `ranking` changes."""

    def __init__(self, scores: Floats, counted: Mask, ranking: str) -> None:
        self._i, self._j = ranked_pairs(scores, counted)
        if not len(self._i):
            raise InputError("No pair of columns is far enough apart. Lower the least separation.")
        self._chosen = remembered(
            "picked pair", ranking, lambda: [int(self._i[0]), int(self._j[0])]
        )

    @property
    def selected(self) -> tuple[int, int]:
        return self._chosen[0], self._chosen[1]

    def map(self, figure: go.Figure) -> None:
        def pick() -> None:
            for point in st.session_state["contact map"].selection.points[:1]:
                self._chosen[:] = sorted([int(point["x"]), int(point["y"])])

        display.chart(figure, "contact map", on_select=pick, selection_mode="points")

    def table(self, columns: Table, file_name: str) -> None:
        def pick() -> None:
            for row in st.session_state["pair table"].selection.rows:
                self._chosen[:] = int(self._i[row]), int(self._j[row])

        hidden = ("column_", "structure_chain", "separation")
        display.table(
            columns,
            file_name,
            hide=hidden,
            key="pair table",
            on_select=pick,
            selection_mode="single-row",
            height=420,
        )
