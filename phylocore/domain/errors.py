"""Errors that users can act on. Front ends show these plainly; anything else is a bug."""

import traceback
from dataclasses import dataclass
from typing import Any

from phylocore.domain.shell import command_line


class PhylocoreError(Exception):
    """A request that cannot be met. The message gives the cause and the remedy."""


class InputError(PhylocoreError):
    """A file or an option is wrong. The message names it, the place, the cause and the remedy."""


@dataclass(frozen=True)
class Question:
    """A question for the user about a file that can be read in several ways.

    `option` names the reading option that settles it. `answers` pairs each value of that option
    with what it means. `preview` is a table of what was understood so far, with its titles in the
    first row. `str` gives the wording for the command line.
    """

    text: str
    option: str
    answers: tuple[tuple[Any, str], ...]
    preview: tuple[tuple[str, ...], ...] = ()

    def __str__(self) -> str:
        flag = self.option.replace("_", "-")

        def words(value: Any) -> str:
            if isinstance(value, bool):
                return f"--{flag}" if value else f"--no-{flag}"
            return f"--{flag} {command_line([value])}"

        choices = (
            words(value) + f" ({meaning})" * (meaning != value) for value, meaning in self.answers
        )
        return f"{self.text} Choose with {' or '.join(choices)}."


class AmbiguityError(InputError):
    """Only the user can tell how a file is meant. The app asks the `question`."""

    def __init__(self, question: Question) -> None:
        super().__init__(question)
        self.question = question


class UnalignedError(AmbiguityError):
    """The sequences have yet to be aligned, which is done only if the user says so."""

    def __init__(self, finding: str) -> None:
        super().__init__(Question(finding, "align", ((True, "Align them with FAMSA"),)))

    def __str__(self) -> str:
        return f"{self.question.text} Align them with `phylocore align`, or add --align."


class LimitError(PhylocoreError):
    """The job is too large. The message gives the limit or the estimate, and what to trim."""


OUT_OF_MEMORY = "There was not enough memory. Trim the alignment to one domain or fewer sequences."


def explain(error: Exception) -> str:
    """The message to show for a failed task, when other tasks go on.

    An unexpected error is a bug, so its traceback is also printed to stderr.
    """
    if isinstance(error, PhylocoreError):
        return str(error)
    if isinstance(error, MemoryError):
        return OUT_OF_MEMORY
    traceback.print_exception(error)
    return f"This is a fault in phylocore; please report it. {type(error).__name__}: {error}"
