"""The Data page's box for accessions or sequences, and the downloads and searches it starts.

An errand is one such download or search for homologues. It runs in the background, and keeps its
files in a folder of its own until they are loaded.
"""

import io
import os
from functools import partial
from pathlib import Path

import streamlit as st

from phylocore.analysis.request import Request
from phylocore.domain.errors import InputError
from phylocore.family.inputs import Inputs, ReadOptions
from phylocore.formats.alignments.records import first_word
from phylocore.formats.notes import shortened
from phylocore.formats.source import Source
from phylocore.jobs.errands import Errand
from phylocore.jobs.queue import State
from phylocore.locations import DATABASE_VARIABLE, is_offline
from phylocore.sources import colabfold, web
from phylocore.sources.accessions import EXAMPLES, Kind, accession, as_accession, words_of
from phylocore.sources.downloads import check_one_family, fetch
from phylocore.sources.sequences import (
    format_rows,
    looks_like_sequences,
    parse_sequences,
    protein_query,
)
from phylocore.ui import display, progress
from phylocore.ui.session import FIRST_CORRECTIONS, Session, board
from phylocore.ui.text import literal
from phylocore.workflows.aligning import with_homologues
from phylocore.workspace.studies import Study

BOX = "Accession or sequences"
_PASTED = "pasted sequences"
_LONGEST_TEXT = 5_000_000


def box(session: Session) -> None:
    """Draw the box, and act on what is submitted in it.

    Accessions start a download. One protein sequence leads to the offer of a search for homologues,
    and several sequences are aligned as a new family. Raises InputError for text that is none of
    these, or that cannot be acted on.
    """
    hint = "Paste one protein to find its homologues, or several sequences to align them."
    round_ = st.session_state.get("boxes taken", 0)
    with st.form(f"find {round_}", border=False):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            text = st.text_area(
                BOX,
                height=68,
                placeholder=hint if is_offline() else f"Type {EXAMPLES}. {hint}",
                help="Accessions can be combined. PF00075 P0A7Y4 2RN2 gives Pfam's alignment, with "
                "that protein as the query, and that structure. A PDB code alone adds a structure "
                "to the current family.",
            )
            is_submitted = st.form_submit_button("Go", type="primary")
        st.caption(
            "This server is set to ask no public database, so nothing leaves it."
            if is_offline()
            else "An accession is sent to its public database. A sequence is sent nowhere, unless "
            "you then say so."
        )
    if is_submitted and text.strip():
        if len(text) > _LONGEST_TEXT:
            raise InputError("That is too much to paste. Upload it as the alignment instead.")
        (_take_sequences if looks_like_sequences(text) else _take_accessions)(session, text)
        st.session_state["boxes taken"] = round_ + 1  # A new key empties the box.
        st.rerun()


def _take_accessions(session: Session, text: str) -> None:
    wanted = [accession(word) for word in words_of(text) or [text]]
    codes = check_one_family(wanted)
    if is_offline():
        raise InputError("Downloads are turned off on this server. Upload the files instead.")
    if codes.keys() == {Kind.PDB} and not session.study:
        raise InputError(
            "A PDB code gives a structure, which needs a family. Load an alignment first, or type "
            "the protein's UniProt accession beside the code."
        )
    errand = _new_errand(session, " ".join(codes.values()))
    board().errands.run(errand, f"Downloading {errand.found.title}", partial(fetch, wanted))


def _take_sequences(session: Session, text: str) -> None:
    records = parse_sequences(text, "The box")
    if len(records.rows) == 1:
        header, sequence = protein_query(records, "The box")
        errand = _new_errand(session, first_word(header)[:60] or "query")
        (path := errand.folder / "query.fasta").write_text(
            format_rows([(header, sequence)]), "utf-8"
        )
        errand.start.sources["query_sequence"] = Source.of(path)
        return
    with session.receiving() as keep:
        inputs = Inputs(keep("pasted.txt", io.BytesIO(text.encode())))
        session.add(
            Study(_PASTED, Request(inputs, ReadOptions(align=True), corrections=FIRST_CORRECTIONS))
        )


def _new_errand(session: Session, title: str) -> Errand:
    if any(errand.is_active for errand in board().errands.of(session.workspace.owner)):
        raise InputError("The last download or search is still running. Wait for it, or cancel it.")
    board().errands.end(*board().errands.of(session.workspace.owner))
    return session.new_errand(title)


def errand_in_hand(session: Session) -> None:
    """Show the errand's progress, ask for what it still lacks, or load the files it has brought."""
    for errand in board().errands.of(session.workspace.owner):
        job, sources = errand.job, errand.found.sources
        if job and job.is_active:
            with st.container(border=True):
                progress.bar(partial(progress.of_errand, job), [job])
                st.button(
                    "Cancel",
                    key="cancel errand",
                    on_click=board().errands.queue.cancel,
                    args=(job,),
                )
                st.caption(
                    "This goes on if you switch pages or refresh. Come back here for the result."
                )
        elif "alignment" in sources:
            _load(session, errand)
        elif job and job.state is State.CANCELLED and not sources:
            board().errands.end(errand)
        elif sources.keys() == {"structure"} and session.study and session.study.id == errand.study:
            _load(session, errand)
        else:
            with st.container(border=True):
                _ask_what_next(session, errand)


def _load(session: Session, errand: Errand) -> None:
    with board().errands.ending(errand) as is_ours:
        sources = session.workspace.adopt(errand.found.sources) if is_ours else {}
        try:
            if "alignment" in sources:
                request = Request(Inputs(**sources), corrections=FIRST_CORRECTIONS)
                session.add(Study(errand.found.title, request))
            elif sources:
                session.revise(structure=[*session.request.inputs.structures, sources["structure"]])
        finally:
            session.workspace.discard(sources.values())
    st.rerun()


def _ask_what_next(session: Session, errand: Errand) -> None:
    found = errand.found
    if errand.job and errand.job.state is State.FAILED:
        display.error(errand.job.message)
    if "query_sequence" in found.sources:
        _offer_searches(errand)
    elif found.sources and session.study:
        st.write(literal(f"{found.title} has been downloaded."))
        if st.button(f"Add it to {literal(session.study.title)}", type="primary"):
            _load(session, errand)
    st.button("Dismiss", key="end errand", on_click=board().errands.end, args=(errand,))


def _offer_searches(errand: Errand) -> None:
    def search(database: Source | None) -> None:
        title = f"Searching {database.name}" if database else "Waiting for ColabFold"
        task = partial(with_homologues, errand.found, database)
        board().errands.run(errand, title, task, is_long=True)
        st.rerun()

    st.subheader(f"Find homologues of {literal(errand.found.title)}", anchor=False)
    st.write(
        literal(f"{errand.found.why_no_alignment} DCA needs an alignment of many related proteins.")
    )
    own, server = st.columns(2, gap="large")
    with own:
        st.write("**In a database of your own**, with jackhmmer. Nothing is sent to anyone else.")
        path = os.environ.get(DATABASE_VARIABLE)
        if path and st.button(f"Search {literal(Path(path).name)}"):
            search(Source.of(path))
        upload = st.file_uploader(
            "FASTA database",
            help="It may be gzipped. For a larger one, start the app with `--database FILE`.",
        )
        if upload and st.button("Search this file", type="primary"):
            (errand.folder / "database").write_bytes(upload.getbuffer())
            search(Source(upload.name, errand.folder / "database"))
    if not is_offline():
        with server:
            st.write(f"**On a public server**, in minutes. {literal(colabfold.destination())}")
            if st.button(f"Send it to {literal(web.COLABFOLD.host)}"):
                search(None)


def _pick_by_name(session: Session, name: str) -> None:
    try:
        session.revise(query=name)
    except InputError as error:
        family = session.request.inputs.alignment.name.partition(".")[0]
        advice = "Paste its sequence here instead."
        if (found := as_accession(name)) and found.kind is Kind.UNIPROT and not is_offline():
            advice += f" Or, under Load another family, type both accessions: {family} {found.code}"
        raise InputError(f"{family} has no row for {shortened(name)}. {advice}") from error


def pick_protein(session: Session) -> None:
    """Ask which member of a Pfam or Rfam family is the query, unless one has been chosen.

    Such an alignment names no query, and its first row is arbitrary. Nothing is asked once the
    family has any other input file.
    """
    request = session.request
    origin, is_chosen = (
        request.inputs.alignment.origin,
        request.options.query or len(request.sources) > 1,
    )
    if is_chosen or not (origin and origin.service in (web.PFAM.name, web.RFAM.name)):
        return
    with st.form("pick"), st.container(horizontal=True, vertical_alignment="bottom"):
        text = st.text_area(
            "Which member of the family is yours? Until you say, results are about the first row.",
            placeholder="Its accession, its name or its sequence",
            height=68,
        ).strip()
        is_submitted = st.form_submit_button("Make it the query")
    if is_submitted and text:
        with session.receiving() as keep:
            if looks_like_sequences(text):
                records = parse_sequences(text, "The box")
                entry = format_rows(zip(records.headers, records.rows, strict=True))
                session.revise(query_sequence=keep("query.fasta", io.BytesIO(entry.encode())))
            else:
                _pick_by_name(session, text)
        st.rerun()
