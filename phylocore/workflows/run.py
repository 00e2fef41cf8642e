"""One family, from a request to its result files."""

import functools
import json
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from phylocore.analysis.api import Analysis
from phylocore.analysis.request import Request
from phylocore.analysis.step import Step
from phylocore.analysis.tables import scored_mutant_table
from phylocore.formats.csv_text import format_csv
from phylocore.formats.trees.newick import format_newick
from phylocore.report.exports import chosen_exports
from phylocore.report.html_report import render_report, report_steps
from phylocore.report.summary import summarise
from phylocore.workflows.output_folder import Writer, text
from phylocore.workspace import saved


class Run:
    """`steps` is the work to do, and `files` can write each result once that is done."""

    def __init__(
        self,
        request: Request,
        analysis: Analysis,
        *,
        exports: Sequence[str] = (),
        report: bool = True,
    ) -> None:
        self.request, self.analysis = request, analysis
        self.steps: list[Step[Any]] = request.steps(analysis)
        self.files: dict[str, Writer] = {}
        self._add_tables()
        for export, correction in chosen_exports(exports, analysis, request.corrections):
            self.steps += export.needs(analysis.recipe(correction))
            self.files[export.file_name(correction)] = partial(export.write, analysis, correction)
        if report:
            self.steps += report_steps(request, analysis)
            self.files["report.html"] = text(partial(render_report, request, analysis))
        self.files[saved.FILE_NAME] = lambda stream: saved.write_saved(stream, request, analysis)
        self.files["summary.json"] = text(lambda: json.dumps(self.summary, indent=2) + "\n")

    @functools.cached_property
    def summary(self) -> dict[str, Any]:
        return summarise(self.request, self.analysis)

    def _add_tables(self) -> None:
        request, analysis, family = self.request, self.analysis, self.analysis.family
        numbering = family.numbering
        makers: dict[str, Callable[[str], str]] = {
            "contacts": partial(self._contacts, numbering.distant_pairs(1)),
            "mutations": self._mutations,
        }
        if numbering.is_complex:
            makers["between_chains"] = partial(self._contacts, numbering.between_chains())
        for kind, make in makers.items():
            once = functools.lru_cache(1)(make)
            for name in request.corrections:
                self.files[f"{kind}_{name}.csv"] = text(partial(once, name))
                if name == request.recommended:
                    self.files[f"{kind}.csv"] = text(partial(once, name))
        if family.mutants:
            self.steps += [analysis.recipe(name).model for name in request.corrections]
            self.files["mutants_scored.csv"] = text(self._scored_mutants)
        if request.uses_tree or family.tree:
            self.files["tree.nwk"] = text(
                lambda: format_newick(analysis.get(analysis.steps.tree), family.alignment.names)
            )

    def _contacts(self, listed: Any, correction: str) -> str:
        evidence = self.request.evidence
        return format_csv(self.analysis.contact_table(correction, listed=listed, evidence=evidence))

    def _mutations(self, correction: str) -> str:
        return format_csv(self.analysis.mutation_table(correction))

    def _scored_mutants(self) -> str:
        assert self.analysis.family.mutants
        energies = {name: self.analysis.table_energies(name) for name in self.request.corrections}
        return format_csv(scored_mutant_table(self.analysis.family.mutants, energies))
