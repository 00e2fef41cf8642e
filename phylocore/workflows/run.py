"""One family, from a request to its result files."""

import functools
import json
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from phylocore.analysis.api import Analysis
from phylocore.analysis.request import Request
from phylocore.analysis.step import Step, given
from phylocore.analysis.tables import Table, partner_table, scored_mutant_table
from phylocore.domain.arrays import Mask
from phylocore.formats.csv_text import format_csv
from phylocore.formats.trees.newick import format_newick
from phylocore.report.exports import FIGURE_FORMATS, chosen_exports
from phylocore.report.gallery import exhibits
from phylocore.report.html_report import render_report, report_steps
from phylocore.report.repeat import shell_command
from phylocore.report.summary import summarise
from phylocore.workflows.output_folder import Writer, text
from phylocore.workspace import saved


class Run:
    """The plan of one family's run: the steps to compute and the files to write.

    Making a `Run` does not compute its `steps`. Once they are done, `files` has a writer for each
    result, by file name. `command` is the shell command that repeats the run. By default it is made
    from the request, so give it if the request reads copies of the user's files.
    """

    def __init__(
        self,
        request: Request,
        analysis: Analysis,
        *,
        exports: Sequence[str] = (),
        report: bool = True,
        command: str = "",
    ) -> None:
        self.request, self.analysis = request, analysis
        self.answers = analysis.answers(request.corrections)
        self.command = command or shell_command(request, exports)
        self.steps: list[Step[Any]] = request.steps(analysis)
        self.files: dict[str, Writer] = {}
        self._add_tables()
        for export, name in chosen_exports(exports, analysis, request.corrections):
            self.steps += export.needs(analysis, name)
            self.files[export.file_name(name)] = partial(export.write, analysis, name)
        for kind in (kind for kind in exports if kind in FIGURE_FORMATS):
            for exhibit in (each for each in exhibits(request, analysis) if each.file_stem):
                self.steps += exhibit.needs
                self.files[f"{exhibit.file_stem}.{kind}"] = partial(exhibit.write, kind)
        if report:
            self.steps += report_steps(request, analysis)
            self.files["report.html"] = text(
                partial(render_report, request, analysis, self.command)
            )
        self.files[saved.FILE_NAME] = lambda stream: saved.write_saved(stream, request, analysis)
        self.files["summary.json"] = text(lambda: json.dumps(self.summary, indent=2) + "\n")

    @functools.cached_property
    def summary(self) -> dict[str, Any]:
        """The content of `summary.json`. Read it after the steps have been computed."""
        return summarise(self.request, self.analysis, self.command)

    def _add_tables(self) -> None:
        analysis, answers, family = self.analysis, self.answers, self.analysis.family
        numbering = family.numbering
        if answers.with_scores:
            self._add("contacts.csv", self._contacts, answers.for_contacts, analysis.counted)
        for name in answers.compared:
            self._add(f"contacts_{name}.csv", self._contacts, name, numbering.distant_pairs(1))
        if answers.compared and numbering.is_complex:
            between = numbering.between_chains()
            self._add("between_chains.csv", self._contacts, answers.recommended, between)
            for name in answers.compared:
                self._add(f"between_chains_{name}.csv", self._contacts, name, between)
        self._add("mutations.csv", analysis.mutation_table, answers.for_mutants)
        for name in answers.corrections:
            self._add(f"mutations_{name}.csv", analysis.mutation_table, name)
        self._add("positions.csv", analysis.position_table, answers.corrections)
        if family.structure and answers.with_scores:
            self._add("unexplained.csv", analysis.unexplained_table, answers.with_scores)
        if family.pairing:
            self._add("partners.csv", partner_table, family.pairing)
        if family.mutants:
            self.steps += [analysis.recipe(name).model for name in answers.corrections]
            self._add("mutants_scored.csv", self._scored_mutants)
        if self.request.uses_tree or family.tree:
            tree = analysis.steps.tree if self.request.uses_tree else given(family.tree)
            self.files["tree.nwk"] = text(
                lambda: format_newick(analysis.get(tree), family.alignment.names)
            )

    def _add(self, file_name: str, table: Callable[..., Table], *arguments: Any) -> None:
        self.files[file_name] = text(lambda: format_csv(table(*arguments)))

    def _contacts(self, name: str, listed: Mask) -> Table:
        return self.analysis.contact_table(name, listed=listed, evidence=self.request.evidence)

    def _scored_mutants(self) -> Table:
        values = self.analysis.scored_table.columns(self.answers.measures)
        return scored_mutant_table(self.analysis.family, values)
