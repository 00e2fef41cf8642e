"""The command, and the lines of Python, that repeat an analysis."""

from collections.abc import Sequence
from typing import Any

from phylocore.analysis.prediction import Answers
from phylocore.analysis.request import CHOICES, Request
from phylocore.analysis.settings import Scope, Settings
from phylocore.domain.choices import declared
from phylocore.domain.shell import command_line
from phylocore.family.inputs import ReadOptions, as_fields, field_of


def file_names(request: Request) -> dict[str, str]:
    """What to call each input file, by role: the path as the user gave it, or an upload's name.

    Two uploads with one name could not lie in one folder, so the later gets its role in front.
    """
    names: dict[str, str] = {}
    for role, source in request.sources.items():
        if source.path.name == source.name:
            name = str(source.path)
        else:
            name = source.name
            while name.casefold() in map(str.casefold, names.values()):
                name = f"{role}_{name}"
        names[role] = name
    return names


def shell_command(request: Request, exports: Sequence[str] = ()) -> str:
    """The `phylocore run` command that repeats a request, quoted for the user's shell."""
    # A name that starts with a dash would be read as an option.
    values = {
        role: f"./{name}" if name.startswith("-") else name
        for role, name in file_names(request).items()
    }
    words = ["phylocore", "run", values.pop("alignment"), "--out", "results"]
    values |= {"corrections": request.value("corrections")}
    for name, value in (values | changed_choices(request, Scope)).items():
        words += CHOICES[field_of(name)].words(value)
    return command_line([*words, "--export", ",".join(exports)] if exports else words)


def python_lines(request: Request, answers: Answers) -> str:
    """A Python script that gives the tables of `contacts.csv` and `mutations.csv` again."""
    values = as_fields(file_names(request))
    if len(request.inputs.structures) == 1:
        (values["structure"],) = values["structure"]
    values |= changed_choices(request)
    arguments = [repr(values.pop("alignment")), *(f"{k}={v!r}" for k, v in values.items())]
    lines = ["import phylocore", "", f"analysis = phylocore.load({', '.join(arguments)})"]
    if answers.with_scores:
        evidence = ", evidence=True" if request.evidence else ""
        lines.append(f"contacts = analysis.contacts({answers.for_contacts!r}{evidence})")
    return "\n".join([*lines, f"mutations = analysis.mutations({answers.for_mutants!r})", ""])


def changed_choices(request: Request, *more: type) -> dict[str, Any]:
    """The reading options and settings that differ from their defaults, by name.

    `more` lists further classes of declared choices to include.
    """
    values = {name: request.value(name) for name in declared(ReadOptions, Settings, *more)}
    return {name: value for name, value in values.items() if value != CHOICES[name].default}
