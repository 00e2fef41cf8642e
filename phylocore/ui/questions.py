"""Asking how a file is meant, when it can be read in several ways."""

import pandas as pd
import streamlit as st

from phylocore.analysis.request import CHOICES
from phylocore.analysis.tables import distinct
from phylocore.domain.errors import Question
from phylocore.ui.session import Session
from phylocore.ui.text import literal


def ask(session: Session, question: Question) -> None:
    """Draw the form for a question about a file, and record the visitor's answer.

    No answer is selected beforehand, so none can be given by accident.
    """
    with st.container(border=True):
        st.subheader("How should this be read?", anchor=False)
        st.write(literal(question.text))
        if question.preview:
            titles, *rows = question.preview
            st.dataframe(
                pd.DataFrame(rows, columns=distinct(titles)), hide_index=True, width="content"
            )
        picked: int | None = 0
        label = question.answers[0][1]
        if len(question.answers) > 1:
            label = "Read it this way"
            picked = st.radio(
                CHOICES[question.option].about.label,
                range(len(question.answers)),
                index=None,
                label_visibility="collapsed",
                format_func=lambda at: literal(question.answers[at][1]),
                key=session.key(f"answer to {question}"),
            )
        with st.container(horizontal=True):
            if st.button(literal(label), type="primary", disabled=picked is None):
                session.answer(question.option, question.answers[picked or 0][0])
                st.rerun()
            if session.study and session.study.opening and st.button("Cancel", key="no answer"):
                session.stop_opening()
                st.rerun()
