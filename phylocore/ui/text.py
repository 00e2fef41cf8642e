"""Keeping users' text out of Markdown's reach."""

import re

_ORDINARY = re.compile(r"\(?[^\W_]+(?:[-'’,][^\W_]+|\.\d+)*%?\)?[.,:;]?|…[.,]?")


def literal(text: str) -> str:
    """Markdown that shows `text` as it is.

    Backslashes would still let `www.…` become a link, so any word that is not plainly
    ordinary goes into a code span.
    """
    return " ".join(word if _ORDINARY.fullmatch(word) else _code(word) for word in text.split())


def _code(word: str) -> str:
    inner = word.rstrip(".,;") or word
    fence = "`" * (max(map(len, re.findall("`+", inner)), default=0) + 1)
    return f"{fence} {inner} {fence}{word[len(inner) :]}"
