"""A request in the form in which it is written down, in saved analyses and workspaces alike."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from phylocore.analysis.request import Request
from phylocore.analysis.settings import Settings
from phylocore.family.inputs import Inputs, ReadOptions, as_fields
from phylocore.formats.source import Origin, Source


@dataclass(frozen=True)
class StoredRequest:
    """A `Request` with no paths in it.

    `files` gives each input's name by its role; the content is stored separately. `origins` says,
    also by role, where each downloaded file came from.
    """

    files: dict[str, str]
    options: ReadOptions
    settings: Settings
    corrections: tuple[str, ...]
    evidence: bool
    origins: dict[str, Origin] = field(default_factory=dict)

    @classmethod
    def of(cls, request: Request) -> StoredRequest:
        """The stored form of a request."""
        files = {role: source.name for role, source in request.sources.items()}
        origins = {role: each.origin for role, each in request.sources.items() if each.origin}
        return cls(
            files, request.options, request.settings, request.corrections, request.evidence, origins
        )

    def request(self, find: Callable[[str, str], Source]) -> Request:
        """The `Request` again, with each file supplied by `find(role, name)`."""
        inputs = Inputs(
            **as_fields(
                {
                    role: replace(find(role, name), origin=self.origins.get(role))
                    for role, name in self.files.items()
                }
            )
        )
        return Request(inputs, self.options, self.settings, self.corrections, self.evidence)
