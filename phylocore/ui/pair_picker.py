"""One selected pair, shared by a contact map and a table."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from phylocore.analysis.prediction import PREDICTION
from phylocore.domain.errors import InputError
from phylocore.evaluate.contacts import ranked_pairs
from phylocore.ui import display, tables
from phylocore.ui.session import Session, remembered

_TABLE = "pair table"


class PairPicker:
    """The selected pair in the ranking of `name`, which is a correction or the prediction.

    The selection starts at the best pair, and returns there whenever the ranking changes. Raises
    InputError if the ranking has no pairs.
    """

    def __init__(self, session: Session, name: str) -> None:
        self._session, self._name, analysis = session, name, session.analysis
        listed = analysis.predicted_pairs if name == PREDICTION else analysis.counted
        self._i, self._j = ranked_pairs(analysis.scores(name), listed)
        if not len(self._i):
            raise InputError("No pair of columns is far enough apart. Lower the least separation.")
        ranking = analysis.answer(name).scores.key, analysis.steps.definition
        self._state = remembered("picked pair", ranking, lambda: {"row": 0})

    @property
    def rank(self) -> int:
        """The selected pair's place in the ranking, counted from 1."""
        return self._state["row"] + 1

    @property
    def selected(self) -> tuple[int, int]:
        """The selected pair's columns i < j, counted from 0 among the kept columns."""
        return int(self._i[self.rank - 1]), int(self._j[self.rank - 1])

    def map(self, figure: go.Figure, key: str = "contact map") -> None:
        """Show a contact map on which a click selects a pair."""

        def pick() -> None:
            for point in st.session_state[key].selection.points[:1]:
                i, j = sorted([point["x"], point["y"]])
                for row in np.flatnonzero((self._i == i) & (self._j == j)):
                    self._state["row"] = int(row)

        display.chart(figure, key, on_select=pick, selection_mode="points")

    def table(self, height: int = 420) -> None:
        """Show the ranked pairs as a table in which ticking a row selects its pair."""

        def pick() -> None:
            for row in st.session_state[_TABLE].selection.rows:
                self._state["row"] = min(row, len(self._i) - 1)

        rows = [self.rank - 1] if self.rank <= tables.MOST_ROWS else []
        st.session_state[_TABLE] = {"selection": {"rows": rows}}
        tables.pair_table(
            self._session,
            self._name,
            key=_TABLE,
            on_select=pick,
            selection_mode="single-row",
            height=height,
        )
