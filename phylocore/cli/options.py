"""Options made from declared choices, and the others that several commands share."""

import importlib
from collections.abc import Callable, Collection, Iterable
from dataclasses import MISSING
from pathlib import Path
from typing import Any

import click

from phylocore.analysis.keywords import THREADS
from phylocore.domain.choices import Choice, declared

PATH = click.Path(path_type=Path, readable=False)
Decorator = Callable[[Any], Any]


class _ListsWords(click.Option):
    """An option whose help lists its allowed words.

    They are looked up only when the help is shown, because their tables are slow to import.
    """

    def __init__(self, *names: Any, words: Callable[[], Iterable[str]], **attributes: Any) -> None:
        super().__init__(*names, **attributes)
        self._text, self._words = self.help, words

    def get_help_record(self, ctx: click.Context) -> tuple[str, str] | None:
        template = "Any of {}, joined by commas." if self.callback else "One of {}."
        self.help = f"{self._text} {template.format(', '.join(self._words()))}"
        return super().get_help_record(ctx)


def option(choice: Choice) -> Decorator:
    """The click option for a declared choice.

    click only converts the value. The dataclass that receives it checks it, as it does for the app
    and the API.
    """
    about, flag = choice.about, choice.flag
    more: dict[str, Any] = {"default": choice.default, "show_default": about.automatic or True}
    if choice.kind is bool:
        flag = f"{flag}/--no-{flag[2:]}"
    elif choice.kind is Path:
        more |= {"type": PATH, "metavar": "FILE", "multiple": about.many}
    elif choice.kind is tuple:
        more |= {"default": ",".join(choice.default), "callback": _names}
    else:
        more["type"] = choice.kind
    if about.table or about.titles:
        more |= {"cls": _ListsWords, "words": choice.options}
    return click.option(flag, help=about.help, **more)


def options_of(*records: type, only: Collection[str] = ()) -> Decorator:
    """A decorator that adds an option for each choice with a default in these dataclasses.

    `only`, if given, names the choices to include.
    """

    def decorate(command: Any) -> Any:
        for name, choice in reversed(declared(*records).items()):
            if choice.default is not MISSING and (not only or name in only):
                command = option(choice)(command)
        return command

    return decorate


def _names(context: click.Context, parameter: click.Parameter, text: str) -> tuple[str, ...]:
    """The distinct lower-case words of a comma-separated value, in order."""
    return tuple(dict.fromkeys(filter(None, map(str.strip, text.lower().split(",")))))


out = click.option(
    "--out", type=PATH, metavar="DIR", required=True, help="The folder for the results."
)
threads = click.option(
    "--threads", type=click.IntRange(1), help=THREADS.help, show_default=THREADS.automatic
)
exports = click.option(
    "--export",
    "exports",
    default="",
    callback=_names,
    help="Further files to write; svg and pdf give the figures, drawn for a paper.",
    cls=_ListsWords,
    words=lambda: importlib.import_module("phylocore.report.exports").EXPORT_NAMES,
)
