"""A request in the form in which it is written down, in saved analyses and workspaces alike."""

from collections.abc import Callable
from dataclasses import dataclass

from phylocore.analysis.request import Request
from phylocore.analysis.settings import Settings
from phylocore.family.inputs import Inputs, ReadOptions
from phylocore.formats.source import Source


@dataclass(frozen=True)
class StoredRequest:
    """`files` gives each input's name by its role. Their content is kept beside this."""

    files: dict[str, str]
    options: ReadOptions
    settings: Settings
    corrections: tuple[str, ...]
    evidence: bool

    @classmethod
    def of(cls, request: Request) -> StoredRequest:
        files = {role: source.name for role, source in request.sources.items()}
        return cls(files, request.options, request.settings, request.corrections, request.evidence)

    def request(self, find: Callable[[str, str], Source]) -> Request:
        """`find(role, name)` gives each file."""
        inputs = Inputs(**{role: find(role, name) for role, name in self.files.items()})
        return Request(inputs, self.options, self.settings, self.corrections, self.evidence)
