"""`report.html`: one file that opens offline."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from html import escape
from importlib import resources
from typing import Any

from phylocore.analysis.api import Analysis
from phylocore.analysis.request import Request
from phylocore.analysis.step import Step
from phylocore.analysis.tables import Table
from phylocore.report.findings import main_findings
from phylocore.report.gallery import Exhibit, exhibits
from phylocore.report.methods import methods_paragraph
from phylocore.report.mutant_findings import meaning_of_effects

_TOP_PAIRS = 30
_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #222; max-width: 60rem; margin: 2rem auto;
       padding: 0 1rem; background: #fff }
.figures { display: grid; grid-template-columns: repeat(auto-fit, minmax(26rem, 1fr)); gap: 1rem }
figure { margin: 0; min-width: 0 }
table { border-collapse: collapse; font-size: .9rem; display: block; overflow-x: auto }
td, th { padding: .15rem .7rem; border-bottom: 1px solid #ddd; text-align: left }
pre { white-space: pre-wrap; background: #f4f4f4; padding: .7rem }
"""


def report_steps(request: Request, analysis: Analysis) -> list[Step[Any]]:
    """The steps that the report's figures need, beyond those of the request."""
    return [step for exhibit in _shown(request, analysis) for step in exhibit.needs]


def _shown(request: Request, analysis: Analysis) -> list[Exhibit]:
    return [exhibit for exhibit in exhibits(request, analysis) if exhibit.in_report]


def render_report(request: Request, analysis: Analysis, command: str) -> str:
    """The report's HTML, with Plotly embedded. `command` is shown as the way to repeat the run."""
    title = escape(f"phylocore: {request.inputs.alignment.name}")
    size, answers = analysis.steps.size, analysis.answers(request.corrections)
    findings = [
        f"{size.depth:,} sequences of {size.length} columns; Meff is "
        f"{analysis.effective_sequences():,.0f}. Residue numbers are those of "
        f"{analysis.family.query_name}.",
        *analysis.warnings(with_tree=request.uses_tree),
        *main_findings(request, analysis),
    ]
    methods, references = methods_paragraph(request, analysis)
    settings = asdict(request.options) | asdict(request.settings)
    figures = "".join(
        _figure(number, exhibit) for number, exhibit in enumerate(_shown(request, analysis))
    )
    plotly = resources.files("plotly").joinpath("package_data/plotly.min.js").read_text("utf-8")
    pairs = ""
    if answers.with_scores:
        table = analysis.contact_table(answers.for_contacts, evidence=request.evidence)
        pairs = f"<h2>Best pairs ({answers.for_contacts})</h2>{_table(table, _TOP_PAIRS)}"
    effects = ""
    if answers.predicts_mutants:
        effects = "<h2>Reading the mutant effects</h2>" + _each("p", [meaning_of_effects(analysis)])
    notes = _each("li", analysis.notes(with_tree=request.uses_tree))
    values = ["default" if value is None else value for value in settings.values()]
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8"><title>{title}</title>
<meta name="viewport" content="width=device-width"><link rel="icon" href="data:,">
<style>{_STYLE}</style><script>{plotly}</script></head><body>
<h1>{title}</h1>
{_each("p", findings)}
<div class="figures">{figures}</div>
{pairs}
{effects}
<h2>What was read</h2><ul>{notes}</ul>
<h2>Methods</h2>{_each("p", [methods])}<ol>{_each("li", references)}</ol>
<h2>Settings</h2>{_each("pre", [command])}
{_table({"setting": list(settings), "value": values}, len(settings))}
</body></html>
"""


def _figure(number: int, exhibit: Exhibit) -> str:
    drawn = exhibit.draw()
    # Plotly's JSON escapes < and /, so no label can end the script.
    plot = drawn.update_layout(margin_b=max(70, drawn.layout.margin.b)).to_html(
        full_html=False,
        include_plotlyjs=False,
        div_id=f"figure-{number}",
        config={"displaylogo": False},
    )
    caption = f"<b>{escape(exhibit.title)}.</b> {escape(exhibit.caption)}"
    return f"<figure>{plot}<figcaption>{caption}</figcaption></figure>"


def _each(tag: str, texts: Iterable[str]) -> str:
    return "".join(f"<{tag}>{escape(text)}</{tag}>" for text in texts)


def _table(table: Table, rows: int) -> str:
    shown = {
        name: values[:rows]
        for name, values in table.items()
        if not name.startswith(("column_", "structure_"))
    }
    body = "".join(
        f"<tr>{_each('td', _cells(row))}</tr>" for row in zip(*shown.values(), strict=True)
    )
    return f"<table><tr>{_each('th', shown)}</tr>{body}</table>"


def _cells(row: Sequence[Any]) -> Iterable[str]:
    for value in row:
        if value is None or value != value:
            yield ""
        else:
            yield f"{value:.3g}" if isinstance(value, float) else str(value)
