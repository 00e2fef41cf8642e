"""Commands written out for users to paste into their own shell."""

import os
import re
import shlex
from collections.abc import Iterable

_PLAIN_ON_WINDOWS = re.compile(r"[\w./\\:=+-]+", re.ASCII)
# Between double quotes PowerShell still acts on these, curly quotes included.
_LIVE_IN_POWERSHELL = re.compile("[`$\u201c\u201d\u201e]")


def command_line(words: Iterable[str], *, for_windows: bool = os.name == "nt") -> str:
    """The words joined, each quoted so that the shell passes it on as text.

    On Windows the line is for PowerShell. It suits cmd too, unless a word has $, ` or %.
    """
    return " ".join(map(_quoted_for_windows if for_windows else shlex.quote, words))


def _quoted_for_windows(word: str) -> str:
    if _PLAIN_ON_WINDOWS.fullmatch(word):
        return word
    return '"' + _LIVE_IN_POWERSHELL.sub(r"`\g<0>", word).replace('"', '""') + '"'
