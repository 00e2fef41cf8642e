"""The Export page: the report, files, figures, commands that repeat a run, and storage."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from phylocore.analysis.corrections import recommended
from phylocore.analysis.prediction import PREDICTION
from phylocore.analysis.request import CHOICES
from phylocore.family.inputs import field_of
from phylocore.formats.csv_text import format_csv
from phylocore.report.exports import EXPORTS, FIGURE_FORMATS
from phylocore.report.gallery import exhibits
from phylocore.report.repeat import file_names, python_lines
from phylocore.ui import controls, display, shell, tables, work
from phylocore.ui.downloads import download
from phylocore.workflows.output_folder import content
from phylocore.workflows.run import Run
from phylocore.workspace.saved import FILE_NAME

with shell.page("export") as session:
    analysis, workspace = session.analysis, session.workspace
    has_evidence = tables.has_verdict(session)
    request = replace(session.request, evidence=has_evidence)
    run = Run(request, analysis)
    st.write(
        f"Take the results of {', '.join(request.corrections)} with you. The report opens in any "
        "browser, offline; the saved analysis opens here or on another computer."
    )
    with st.container(horizontal=True):
        # The next button must keep its place when the work ends, or a download from it is lost.
        with st.container(horizontal=True, vertical_alignment="center", width="content"):
            if is_ready := work.ready(session, "Finish the analysis", run.steps):
                report = partial(content, run.files["report.html"])
                download("Report", report, "report.html", type="primary")
        download("Saved analysis", partial(content, run.files[FILE_NAME]), FILE_NAME)
    hint = st.container()  # Always there, or the tabs below would start afresh when it appears.
    if is_ready and not has_evidence:
        hint.caption(
            "Find the noise floor on the Evidence page, and the report will include the verdict."
        )
    files, figures, repeat, storage = st.tabs(["Files", "Figures", "Repeat it", "Storage"])

    with files, display.reporting():
        if is_ready:
            writers: dict[str, Any] = {
                name: partial(content, write) for name, write in run.files.items()
            }
            every_pair = [f"contacts_{name}.csv" for name in run.answers.compared]
            for name in run.answers.compared:
                make, file_name = tables.ranked_pairs(session, name)
                writers[file_name] = lambda make=make: format_csv(make())
            with st.container(horizontal=True):
                for file_name in sorted(writers.keys() - {"report.html", FILE_NAME, *every_pair}):
                    download(f"`{file_name}`", writers[file_name], file_name)
            with st.expander("Tables of every pair, neighbours in the chain included"):
                for file_name in every_pair:
                    download(f"`{file_name}`", writers[file_name], file_name)
        st.subheader("For other tools", anchor=False)
        sources = {
            key: each.sources(analysis, request.corrections) for key, each in EXPORTS.items()
        }
        chosen = st.selectbox(
            "Format",
            [key for key in EXPORTS if sources[key]],
            format_func=lambda key: EXPORTS[key].title,
            help="The manual's page on file formats describes each.",
        )
        export, names = EXPORTS[chosen], sources[chosen]
        first = PREDICTION if PREDICTION in names else recommended(names)
        name = controls.one_of(names, first, "Whose results to export.")
        if work.ready(session, "Prepare the file", export.needs(analysis, name)):
            file_name = export.file_name(name)
            download(
                f"`{file_name}`",
                partial(content, lambda stream: export.write(analysis, name, stream)),
                file_name,
            )

    with figures:
        if is_ready:
            gallery = {exhibit.title: exhibit for exhibit in exhibits(request, analysis)}
            with st.container(horizontal=True):
                title = st.selectbox(
                    "Figure",
                    gallery,
                    help="Plots on the other pages also have a camera button that saves them.",
                )
                image = st.segmented_control(
                    "The camera saves",
                    ("svg", "png"),
                    default="svg",
                    required=True,
                    format_func=str.upper,
                    help="An SVG can be edited; a PNG has three times the screen's resolution.",
                )
            exhibit = gallery[title]
            if work.ready(session, "Prepare the figure", exhibit.needs):
                with st.container(horizontal=True, vertical_alignment="center"):
                    for kind in FIGURE_FORMATS if exhibit.file_stem else ():
                        draw = partial(content, partial(exhibit.write, kind))
                        download(f"{kind.upper()} for a paper", draw, f"{exhibit.file_stem}.{kind}")
                    st.caption("The camera above the plot saves it as it is on screen.")
                always = {"displayModeBar": True}
                display.chart(exhibit.draw(), title, image=image or "svg", config=always)

    with repeat:
        st.write("In a folder with these input files, either of the two repeats this analysis.")
        st.code(run.command, "bash", wrap_lines=True)
        st.code(python_lines(request, run.answers), "python", wrap_lines=True)
        with st.container(horizontal=True):
            for role, source in request.sources.items():
                download(
                    CHOICES[field_of(role)].about.label
                    + role.removeprefix(field_of(role)).replace("_", " "),
                    source.path.read_bytes,
                    file_names(request)[role],
                    key=f"input {role}",
                )

    with storage:
        display.metrics(
            {
                "Your stored results": (
                    f"{workspace.store.size() / 1e6:,.0f} MB",
                    f"Beyond {workspace.store.limit / 1e9:g} GB in all, the oldest are deleted; "
                    "they can be computed again.",
                ),
                "Your uploads": (
                    f"{workspace.upload_size() / 1e6:,.1f} MB",
                    "Uploads are kept until you delete their family or your workspace.",
                ),
            }
        )
        with st.container(horizontal=True):
            if st.button("Clear my results", help="Your families and uploads stay."):
                session.clear_results()
                st.rerun()
            with st.popover("Delete my workspace"):
                if st.button("Delete my families, uploads and results", type="primary"):
                    session.delete()
                    st.rerun()
