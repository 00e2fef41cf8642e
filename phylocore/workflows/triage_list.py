"""Editing the list of families on a visitor's Triage page.

Each family is a `Study`: a request with a title and an id. An upload never replaces a file that a
study already has.
"""

from collections.abc import Iterable

from phylocore.analysis.request import Request
from phylocore.domain.errors import InputError
from phylocore.family.inputs import Inputs, as_fields
from phylocore.formats.source import Source
from phylocore.workflows.discovery import Found, sort_files, stem_and_role
from phylocore.workspace.studies import Contents, Study


def with_uploads(contents: Contents, uploads: Iterable[Source], remarks: list[str]) -> Contents:
    """The workspace's contents with the uploads added, as new families or to those of that name.

    Messages for the visitor, such as why a file was left out, are appended to `remarks`.
    """
    groups, skipped = sort_files(uploads)
    for found in groups:
        try:
            contents = _with_files(contents, found, remarks)
        except InputError as error:
            remarks.append(str(error))
    if skipped:
        remarks.append(
            f"Skipped files that hold no alignment, tree or structure: {', '.join(skipped)}"
        )
    return contents


def emptied(contents: Contents) -> Contents:
    """The workspace's contents with the Triage list cleared.

    Families that the visitor has opened stay in the list of earlier work. The others are removed.
    """
    for study in contents.triage:
        contents = contents.changed(study.id, in_triage=False)
    return contents.without(*(study.id for study in contents.studies if not study.is_listed))


def _with_files(contents: Contents, found: Found, remarks: list[str]) -> Contents:
    if found.problem:
        raise InputError(f"{found.name}: {found.problem}")
    namesakes = [
        study
        for study in contents.triage
        if found.name in (study.title, stem_and_role(study.request.inputs.alignment)[0])
    ]
    fitting = [study for study in namesakes if _can_take(study, found)]
    has_alignment = "alignment" in found.sources
    if fitting and (has_alignment or len(namesakes) == 1):
        sources = found.sources | fitting[0].request.sources
        return contents.changed(
            fitting[0].id, request=fitting[0].request.revised(**as_fields(sources))
        )
    if not has_alignment:
        raise InputError(_why_left_out(found, namesakes))
    study = Study(found.name, Request(Inputs(**found.sources)), in_triage=True, is_listed=False)
    contents = contents.added(study)
    if namesakes:
        title = contents.studies[-1].title
        remarks.append(f"Another family is called {found.name}, so this one is listed as {title}.")
    return contents


def _can_take(study: Study, found: Found) -> bool:
    """Whether each uploaded file is new to the study in its role, or is the file it already has.

    Comparing paths is enough, because uploads with the same content have the same path.
    """
    own = study.request.sources
    return all(own.get(role, new).path == new.path for role, new in found.sources.items())


def _why_left_out(found: Found, namesakes: list[Study]) -> str:
    start = f"Left out {' and '.join(source.name for source in found.sources.values())}"
    if not namesakes:
        return f"{start}: no family in the list is called {found.name}. Add its alignment too."
    cause = (
        f"{' and '.join(study.title for study in namesakes)} could each be meant"
        if len(namesakes) > 1
        else f"{namesakes[0].title} already has a file of this kind"
    )
    return f"{start}: {cause}. Upload it with its alignment, or add it on the Data page."
