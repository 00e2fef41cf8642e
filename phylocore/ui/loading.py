"""The ways to load a family, on the Data page."""

from pathlib import Path

import streamlit as st

from phylocore.analysis.request import Request
from phylocore.family.inputs import Inputs, ReadOptions
from phylocore.ui.controls import bound
from phylocore.ui.session import FIRST_CORRECTIONS, Session
from phylocore.ui.shell import reporting
from phylocore.ui.text import literal
from phylocore.workflows.samples import SAMPLES

_MAIN_FILES = {
    "alignment": (
        "Alignment",
        "FASTA, A2M, A3M, Stockholm, Clustal, PHYLIP or NEXUS; may be gzipped.",
    ),
    "tree": (
        "Tree (optional)",
        "Newick, NEXUS or PhyloXML, with branch lengths. Without one, a tree is inferred.",
    ),
    "structure": ("Structure (optional)", "PDB or mmCIF, to check the predicted contacts against."),
}
_FURTHER_FILES = {
    "partner": ("Partner's alignment", "An interacting protein. Rows are paired by species."),
    "query_sequence": ("Query sequence", "A protein that the alignment lacks, to align in."),
    "weights": ("Sequence weights", "A table of name and weight, for `reweighted` to use."),
}
_MOST_LISTED = 2000


def loaders(session: Session) -> None:
    own, samples, earlier = st.tabs(["Your files", "Samples", "Earlier work"])
    with own, reporting():
        _upload_form(session)
    with samples, reporting():
        for column, (name, sample) in zip(st.columns(len(SAMPLES)), SAMPLES.items(), strict=True):
            if column.button(sample.title, width="stretch"):
                session.open_sample(name)
                st.rerun()
            column.caption(sample.summary)
    with earlier, reporting():
        _earlier_work(session)


def _upload_form(session: Session) -> None:
    def uploaders(files: dict[str, tuple[str, str]]) -> dict:
        columns = zip(st.columns(len(files)), files.items(), strict=True)
        return {
            role: column.file_uploader(label, help=help, key=f"{role} {round_}")
            for column, (role, (label, help)) in columns
        }

    round_ = st.session_state.get("uploads taken", 0)
    uploads = uploaders(_MAIN_FILES)
    with st.expander("More files, and the alphabet"):
        uploads |= uploaders(_FURTHER_FILES)
        alphabet = st.text_input(
            "Alphabet",
            placeholder="detected",
            help="protein, rna, dna, or the letters themselves, such as ABCD.",
        )
    uploads = {role: upload for role, upload in uploads.items() if upload}
    is_new = "alignment" in uploads or not session.study
    label = "Load" if is_new or not uploads else "Add to the current family"
    if st.button(
        label, type="primary", disabled=not uploads or (is_new and "alignment" not in uploads)
    ):
        sources = {role: session.keep(upload) for role, upload in uploads.items()}
        if is_new:
            request = Request(
                Inputs(**sources),
                ReadOptions(alphabet.strip() or None),
                corrections=FIRST_CORRECTIONS,
            )
            session.show(Path(sources["alignment"].name).name, request)
        else:
            session.revise(**sources)
        st.session_state["uploads taken"] = round_ + 1  # new keys empty the boxes
        st.rerun()


def _earlier_work(session: Session) -> None:
    listing, saved = st.columns(2)
    studies = session.workspace.read().studies[1:]
    with listing:
        for number, study in enumerate(studies):
            if st.button(literal(study.title), key=f"earlier {number}", icon=":material/history:"):
                session.show(study.title, study.request)
                st.rerun()
        if not studies:
            st.caption("The other families that you load in this browser will be listed here.")
    upload = saved.file_uploader(
        "A saved analysis", help="A .phylocore file, from the Export page or `phylocore run`."
    )
    if saved.button("Open", disabled=not upload):
        session.open_saved(session.keep(upload))
        st.rerun()


def reading_options(session: Session) -> None:
    family = session.analysis.family
    names = family.alignment.names
    listed = dict.fromkeys([family.query_name, *names[:_MOST_LISTED]])
    help = "Its residue numbers label every plot, and its mutants are scored. Type to search"
    help += (
        f" the first {_MOST_LISTED:,} names, or enter any other in full."
        if len(names) > _MOST_LISTED
        else "."
    )
    query, filters = st.columns([3, 1], vertical_alignment="bottom")
    with query:
        bound(
            session,
            "query",
            st.selectbox,
            "Query",
            shown=family.query_name,
            options=list(
                dict.fromkeys([session.request.options.query or family.query_name, *listed])
            ),
            accept_new_options=len(names) > _MOST_LISTED,
            help=help,
        )
    with filters.popover("Numbering and filters", width="stretch"):
        bound(
            session,
            "first_residue",
            st.number_input,
            "First residue",
            value=None,
            step=1,
            placeholder="from the header",
            help="The number of the query's first residue.",
        )
        bound(
            session,
            "drop_query_gaps",
            st.toggle,
            "Drop the query's gaps",
            help="Only where most other rows have a gap too.",
        )
        bound(
            session,
            "min_row_coverage",
            st.slider,
            "Least row coverage",
            min_value=0.0,
            max_value=1.0,
            help="Rows that cover less of the columns are dropped.",
        )
        bound(
            session,
            "max_column_gaps",
            st.slider,
            "Most gaps in a column",
            min_value=0.0,
            max_value=1.0,
            help="Columns with more are dropped.",
        )
        for role in sorted(session.request.sources.keys() - {"alignment"}):
            if st.button(f"Leave out the {role.replace('_', ' ')}"):
                session.revise(**{role: None})
                st.rerun()
