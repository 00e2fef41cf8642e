"""The parts that pages are made of."""

from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from phylocore.analysis.tables import Table
from phylocore.formats.csv_text import format_csv
from phylocore.locations import PACKAGE
from phylocore.ui.text import literal

_MOST_ROWS = 1000


def finding(text: str) -> None:
    """The sentence that a page leads with."""
    st.success(literal(text), icon=":material/lightbulb:")


def equations(page: str) -> None:
    with st.expander("The equations", icon=":material/function:"):
        st.markdown((PACKAGE / "ui" / "equations" / f"{page}.md").read_text(encoding="utf-8"))


def chart(figure: go.Figure, key: str, *, image: str = "svg", **more: Any) -> Any:
    """The camera in its corner saves it as an `image`."""
    saving = {
        "format": image,
        "filename": key.replace(" ", "_"),
        "scale": 3 if image == "png" else 1,
    }
    config = {
        "displaylogo": False,
        "toImageButtonOptions": saving,
        "modeBarButtonsToRemove": ["lasso2d", "select2d"],
    }
    return st.plotly_chart(figure, key=key, config=config | more.pop("config", {}), **more)


def table(
    columns: Table,
    file_name: str,
    *,
    hide: tuple[str, ...] = (),
    leading: Table | None = None,
    **more: Any,
) -> Any:
    """Cells show as plain text. The download has every row, and the columns that start
    with `hide`, but not the `leading` ones."""
    shown = {
        name: values[:_MOST_ROWS]
        for name, values in ((leading or {}) | columns).items()
        if not name.startswith(hide)
    }
    frame = pd.DataFrame(shown).convert_dtypes()
    event = st.dataframe(frame.round(3), hide_index=True, placeholder="", **more)
    rows = len(next(iter(columns.values())))
    label = "Download as CSV" + f" (all {rows:,} rows)" * (rows > _MOST_ROWS)
    download(label, lambda: format_csv(columns), file_name)
    return event


def download(label: str, make: Any, file_name: str, **more: Any) -> None:
    """`make` is called only on a click."""
    more.setdefault("key", f"download {file_name}")
    st.download_button(
        label,
        make,
        file_name,
        on_click="ignore",
        icon=":material/download:",
        **more,
    )


def metrics(values: dict[str, tuple[str, str]]) -> None:
    """A row of figures: each label has a value and a line of help."""
    for column, (label, (value, help)) in zip(st.columns(len(values)), values.items(), strict=True):
        column.metric(label, value, help=help)
