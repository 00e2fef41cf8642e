"""Everything that defines an analysis: files, how to read them, settings and corrections."""

import dataclasses
import shlex
from dataclasses import dataclass, field
from typing import Any

from phylocore.analysis.api import Analysis, recommended
from phylocore.analysis.corrections import CORRECTIONS
from phylocore.analysis.runner import Runner
from phylocore.analysis.settings import DEFAULT_CORRECTIONS, Settings, check_choice
from phylocore.analysis.step import Step
from phylocore.dca.methods import METHODS
from phylocore.domain.errors import InputError
from phylocore.family.inputs import Inputs, ReadOptions
from phylocore.family.load import load_family
from phylocore.formats.source import Source, file_digest


@dataclass(frozen=True)
class Request:
    """`evidence` adds the noise floor and the verdict."""

    inputs: Inputs
    options: ReadOptions = field(default_factory=ReadOptions)
    settings: Settings = field(default_factory=Settings)
    corrections: tuple[str, ...] = DEFAULT_CORRECTIONS
    evidence: bool = False

    def __post_init__(self) -> None:
        if not self.corrections:
            raise InputError(f"No correction is named. Choose from {', '.join(CORRECTIONS)}.")
        check_choice("inference method", self.settings.inference, tuple(METHODS))
        for name in self.corrections:
            check_choice("correction", name, tuple(CORRECTIONS))

    @property
    def sources(self) -> dict[str, Source]:
        """The files that were given, by their field of `Inputs`."""
        return {role: source for role, source in vars(self.inputs).items() if source}

    @property
    def recommended(self) -> str:
        return recommended(self.corrections)

    @property
    def uses_tree(self) -> bool:
        return self.evidence or any(CORRECTIONS[name].uses_tree for name in self.corrections)

    def open(self, runner: Runner) -> Analysis:
        return Analysis(load_family(self.inputs, self.options), self.settings, runner)

    def steps(self, analysis: Analysis) -> list[Step[Any]]:
        """What its tables need."""
        steps: list[Step[Any]] = [analysis.steps.identity_weights]
        if self.uses_tree:
            steps += [analysis.steps.tree, analysis.steps.mu]
        for recipe in map(analysis.recipe, self.corrections):
            steps += [recipe.scores, recipe.prediction]
        if self.evidence:
            steps += [*analysis.verdict_steps(self.corrections), analysis.steps.changes]
            steps += [analysis.recipe(name).noise_floor for name in self.corrections]
            if analysis.family.numbering.is_complex:
                steps.append(analysis.recipe(self.recommended).interaction)
        return steps

    def digests(self) -> dict[str, dict[str, str]]:
        return {
            role: {"name": source.name, "sha256": file_digest(source.path)}
            for role, source in self.sources.items()
        }

    def command(self) -> str:
        """The shell command that repeats it, in a folder with its files."""
        files, choices = self._files_and_choices()
        words = ["phylocore", "run", files.pop("alignment"), "--out", "results"]
        words += ["--corrections", ",".join(self.corrections)]
        for name, value in (
            files | choices | ({"evidence": True} if self.evidence else {})
        ).items():
            flag = name.replace("_", "-")
            if isinstance(value, bool):
                words.append(f"--{flag}" if value else f"--no-{flag}")
            else:
                words += [f"--{flag}", str(value)]
        return shlex.join(words)

    def python(self) -> str:
        """The same, as lines for a notebook."""
        files, choices = self._files_and_choices()
        arguments = [repr(files.pop("alignment"))]
        arguments += [f"{name}={value!r}" for name, value in (files | choices).items()]
        evidence = ", evidence=True" if self.evidence else ""
        return (
            "import phylocore\n\n"
            f"analysis = phylocore.load({', '.join(arguments)})\n"
            f"contacts = analysis.contacts({self.recommended!r}{evidence})\n"
            f"mutations = analysis.mutations({self.recommended!r})\n"
        )

    def _files_and_choices(self) -> tuple[dict[str, Any], dict[str, Any]]:
        # A name that starts with a dash would be read as an option.
        files = {
            role: f"./{source.name}" if source.name.startswith("-") else source.name
            for role, source in self.sources.items()
        }
        return files, _changed(self.options) | _changed(self.settings)


def _changed(record: Any) -> dict[str, Any]:
    values = {entry: getattr(record, entry.name) for entry in dataclasses.fields(record)}
    return {entry.name: value for entry, value in values.items() if value != entry.default}
