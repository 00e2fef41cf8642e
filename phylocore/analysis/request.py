"""Everything that defines an analysis: files, how to read them, settings and corrections."""

from dataclasses import dataclass, field, replace
from typing import Any

from phylocore.analysis.api import Analysis
from phylocore.analysis.corrections import CORRECTIONS, recommended
from phylocore.analysis.reading import reading_step
from phylocore.analysis.runner import Runner
from phylocore.analysis.settings import Scope, Settings
from phylocore.analysis.step import Step
from phylocore.domain.choices import declared
from phylocore.family.inputs import Inputs, ReadOptions
from phylocore.formats.source import Source, file_digest

_PARTS = {"inputs": Inputs, "options": ReadOptions, "settings": Settings}
CHOICES = declared(*_PARTS.values(), Scope)


@dataclass(frozen=True)
class Request:
    """A description of an analysis, from which it can be run, saved or repeated.

    `evidence` asks for the noise floors and the verdict too. A choice is any field of this class,
    or of its three records, that users can set; `CHOICES` lists them.
    """

    inputs: Inputs
    options: ReadOptions = field(default_factory=ReadOptions)
    settings: Settings = field(default_factory=Settings)
    corrections: tuple[str, ...] = Scope.corrections
    evidence: bool = Scope.evidence

    def __post_init__(self) -> None:
        object.__setattr__(self, "corrections", Scope(self.corrections).corrections)

    @property
    def sources(self) -> dict[str, Source]:
        """The input files, by role."""
        return self.inputs.sources

    @property
    def recommended(self) -> str:
        """The one of the corrections that the project's benchmarks rank best."""
        return recommended(self.corrections)

    @property
    def uses_tree(self) -> bool:
        """Whether any of the requested results needs a tree."""
        return self.evidence or any(CORRECTIONS[name].uses_tree for name in self.corrections)

    def value(self, name: str) -> Any:
        """The value of the named choice, whichever record holds it."""
        parts = (getattr(self, part) for part, kind in _PARTS.items() if name in declared(kind))
        return getattr(next(parts, self), name)

    def revised(self, **changes: Any) -> Request:
        """A copy with new values for any of the `CHOICES`."""
        for part, kind in _PARTS.items():
            own = {name: changes.pop(name) for name in declared(kind) if name in changes}
            changes[part] = replace(getattr(self, part), **own)
        return replace(self, **changes)

    def open(self, runner: Runner) -> Analysis:
        """Read the files, unless `runner` has that result, and return their `Analysis`."""
        return Analysis(runner.get(reading_step(self.inputs, self.options)), self.settings, runner)

    def contact_steps(self, analysis: Analysis) -> list[Step[Any]]:
        """The steps of every ranking of pairs."""
        names = analysis.answers(self.corrections).with_scores
        return [analysis.answer(name).scores for name in names]

    def mutant_steps(self, analysis: Analysis) -> list[Step[Any]]:
        """The steps of every way of scoring mutants."""
        steps: list[Step[Any]] = [analysis.recipe(name).energies for name in self.corrections]
        if analysis.answers(self.corrections).predicts_mutants:
            steps += [analysis.prediction.effects, analysis.prediction.relatives]
        return steps

    def position_steps(self, analysis: Analysis) -> list[Step[Any]]:
        """The steps behind `positions.csv`, which include the rankings and the mutants' scores."""
        rates = [analysis.steps.sites_with_rates] * ("tree" in self.corrections)
        return [*rates, *self.contact_steps(analysis), *self.mutant_steps(analysis)]

    def steps(self, analysis: Analysis) -> list[Step[Any]]:
        """All the steps that the requested tables need."""
        steps: list[Step[Any]] = [analysis.steps.identity_weights]
        if self.uses_tree:
            steps += [*analysis.steps.tree_steps, analysis.steps.mu]
        steps += self.position_steps(analysis)
        if self.evidence:
            compared = analysis.answers(self.corrections).compared
            steps += [*analysis.verdict_steps(self.corrections), analysis.steps.changes]
            steps += [analysis.recipe(name).noise_floor for name in compared]
            if compared and analysis.family.numbering.is_complex:
                steps.append(analysis.recipe(self.recommended).interaction)
        return steps

    def digests(self) -> dict[str, dict[str, str]]:
        """The `name` and `sha256` of each input file, by role."""
        return {
            role: {"name": source.name, "sha256": file_digest(source.path)}
            for role, source in self.sources.items()
        }
