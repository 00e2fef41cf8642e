"""Messages as Markdown: users' text stays text, and options become the app's controls."""

import re

from phylocore.analysis.request import CHOICES

_ORDINARY = re.compile(r"\(?[^\W_]+(?:[-'’,][^\W_]+|\.\d+)*%?\)?[.,:;?]?|…[.,]?|[·×∞]")

_LABELS = {choice.flag: choice.about.label for choice in CHOICES.values()}
# These are shown where the message is, or in the sidebar, and not on the Data page.
_ELSEWHERE = {"--measurement", "--lower-is-fitter", "--colour-by"} | {
    choice.flag for choice in CHOICES.values() if choice.about.expert
}
_OPTION = re.compile(rf"(?<!\S)({'|'.join(_LABELS)})(?![\w-])")


def in_app_words(message: str) -> str:
    """Markdown for a plain message, with each command-line option as its control's bold label."""
    first, *rest = _OPTION.split(message)
    words = [literal(first)]
    for flag, after in zip(rest[::2], rest[1::2], strict=True):
        stop = after[:1] if after[:1] in ".,;" else ""
        words += [f"**{_LABELS[flag]}**{stop}", literal(after[len(stop) :])]
    where = "The controls in bold are on the Data page." * bool({*rest[::2]} - _ELSEWHERE)
    return " ".join(filter(None, [*words, where]))


def literal(text: str) -> str:
    """Markdown that shows `text` as it is.

    Backslashes would still let `www.…` become a link, so any word that is not plainly
    ordinary goes into a code span.
    """
    return " ".join(word if _ORDINARY.fullmatch(word) else _code(word) for word in text.split())


def _code(word: str) -> str:
    inner = word.rstrip(".,;?") or word
    fence = "`" * (max(map(len, re.findall("`+", inner)), default=0) + 1)
    return f"{fence} {inner} {fence}{word[len(inner) :]}"
