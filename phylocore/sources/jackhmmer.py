"""A protein's homologues in a FASTA database, by jackhmmer's method (Johnson et al. 2010).

pyhmmer's own `jackhmmer` reads the whole database into memory. Here each round streams it through
HMMER's search in pieces, and keeps only the hits.
"""

import io
import itertools
import queue
import re
from collections.abc import Iterator
from dataclasses import dataclass

from pyhmmer import easel, plan7

from phylocore.compute.work import SERIAL, Work
from phylocore.domain.errors import InputError
from phylocore.formats import limits
from phylocore.formats.alignments.fasta import parse_fasta
from phylocore.formats.alignments.records import first_word
from phylocore.formats.archives import streamed_text
from phylocore.formats.notes import Notes, shortened
from phylocore.formats.source import Source
from phylocore.sources.sequences import NOT_RESIDUES, format_rows

# These two are jackhmmer's defaults.
_ROUNDS, _E_VALUE = 5, 1e-3
# Another round is not worth its time once this one has added no more than this share of hits.
_CONVERGED = 0.01
MOST_HITS = 50_000
# A profile gains nothing from more rows than this, and their inserts would fill the memory.
_PROFILE_ROWS = 5000
# A thread searches _PIECE characters at a time. Pieces are small so that the threads share the
# hits, which cost the most and often lie side by side.
_PIECE, _PIECES_A_THREAD = 100_000, 16
# HMMER cannot search a sequence longer than this.
_LONGEST_TARGET = 100_000
_AMINO = easel.Alphabet.amino()
# A stop or a question mark is an unknown residue.
_AS_RESIDUES = bytes.maketrans(b"*?", b"XX")


@dataclass(frozen=True, order=True)
class _Hit:
    """One matching stretch of a database sequence, as an A3M `row`.

    `whole_p_value` is the whole sequence's, and `p_value` the stretch's. Hits sort best first.
    """

    whole_p_value: float
    p_value: float
    header: str
    row: str


@dataclass(frozen=True)
class _Piece:
    """A part of the database. Each target's name is its index in `headers`."""

    headers: list[str]
    targets: easel.DigitalSequenceBlock[easel.AA]


def search_database(
    header: str, sequence: str, database: Source, work: Work = SERIAL
) -> list[tuple[str, str]]:
    """The alignment found, as (header, A3M row) pairs: the query, then its homologues, best first.

    At most `MOST_HITS` are kept. Raises InputError if there is no homologue, or if the database is
    not a FASTA file.
    """
    background, builder = plan7.Background(_AMINO), plan7.Builder(_AMINO, architecture="hand")
    query = easel.TextSequence(name="query", sequence=sequence).digitize(_AMINO)
    profile, names = builder.build(query, background)[0], set[str]()
    for done in range(_ROUNDS):
        hits = _search(profile, database, work.part(done / _ROUNDS, (done + 1) / _ROUNDS))
        earlier, names = names, {first_word(hit.header).rpartition("/")[0] for hit in hits}
        if len(names - earlier) <= _CONVERGED * len(names):
            break
        rows = [sequence, *(hit.row for hit in hits[:: len(hits) // _PROFILE_ROWS + 1])]
        text = format_rows((f"row{at}", row) for at, row in enumerate(rows))
        with easel.MSAFile(io.BytesIO(text.encode()), "a2m", digital=True, alphabet=_AMINO) as file:
            alignment = file.read()
        assert alignment
        alignment.name = "query"
        profile = builder.build_msa(alignment, background)[0]
    if not hits:
        raise InputError(
            f"{database.name} has no homologue of {shortened(first_word(header))}. Search a larger "
            "database of proteins."
        )
    return [(header, sequence), *((hit.header, hit.row) for hit in hits)]


def _search(profile: plan7.HMM, database: Source, work: Work) -> list[_Hit]:
    # A pipeline does not give back all its memory, so each thread uses one again and again. With a
    # database size of 1, its E-values are p-values, which do not depend on the other pieces.
    pipelines: queue.SimpleQueue[plan7.Pipeline] = queue.SimpleQueue()
    for _ in range(work.threads):
        pipelines.put(plan7.Pipeline(_AMINO, Z=1, domZ=1, E=_E_VALUE, domE=_E_VALUE))

    def search(piece: _Piece) -> list[_Hit]:
        pipeline = pipelines.get()
        try:
            return list(_hits_in(piece, pipeline, profile))
        finally:
            pipeline.clear()
            pipelines.put(pipeline)

    hits: list[_Hit] = []
    searched, pieces = 0, (_parsed(text, database.name) for text in _texts(database, work))
    for some in itertools.batched(pieces, _PIECES_A_THREAD * work.threads, strict=False):
        searched += sum(len(piece.targets) for piece in some)
        hits += itertools.chain.from_iterable(work.silent().map(search, some))
        if len(hits) > 2 * MOST_HITS:
            hits = sorted(hits)[:MOST_HITS]
    # A sequence's E-value is its p-value times the size of the database. A stretch's E-value is
    # its p-value times the number of hits.
    hits = [hit for hit in sorted(hits)[:MOST_HITS] if hit.whole_p_value * searched <= _E_VALUE]
    return [hit for hit in hits if hit.p_value * len(hits) <= _E_VALUE]


def _texts(database: Source, work: Work) -> Iterator[str]:
    """The database's text, cut between sequences."""
    rest = ""
    for number, (text, done) in enumerate(streamed_text(database, _PIECE)):
        if (number == 0 and ">" not in text) or "\0" in text or len(rest) > limits.ROW_BYTES.most:
            raise InputError(
                f"{database.name} is not a FASTA file of proteins. Give one as plain UTF-8 text, "
                "or compressed with gzip."
            )
        whole, mark, rest = (rest + text).rpartition("\n>")
        rest = mark + rest
        work.report(done)
        yield whole
    yield rest


def _parsed(text: str, source_name: str) -> _Piece:
    records, targets = parse_fasta(text, source_name, Notes()), easel.DigitalSequenceBlock(_AMINO)
    for at, row in enumerate(records.rows):
        residues = row.encode().translate(_AS_RESIDUES, NOT_RESIDUES.encode())
        if residues and not residues.isalpha():
            raise InputError(
                f"{source_name}: sequence {shortened(records.headers[at])} holds signs that are no "
                "residues. Correct or remove it."
            )
        if 0 < len(residues) <= _LONGEST_TARGET:
            targets.append(
                easel.TextSequence(name=str(at), sequence=residues.decode()).digitize(_AMINO)
            )
    return _Piece(records.headers, targets)


def _hits_in(piece: _Piece, pipeline: plan7.Pipeline, profile: plan7.HMM) -> Iterator[_Hit]:
    for hit in pipeline.search_hmm(profile, piece.targets).reported:
        name, *description = piece.headers[int(hit.name)].split(None, 1) or ["unnamed"]
        for domain in hit.domains.reported:
            found = domain.alignment
            # HMMER writes inserts in lower case, as A3M does.
            row = (
                "-" * (found.hmm_from - 1)
                + found.target_sequence
                + "-" * (profile.M - found.hmm_to)
            )
            header = " ".join([_with_range(name, found.target_from, found.target_to), *description])
            yield _Hit(hit.pvalue, domain.pvalue, header, row)


def _with_range(name: str, first: int, last: int) -> str:
    """The name with a hit's range, as name/first-last.

    If the name has a range already, as Pfam's do, the new one keeps the whole protein's numbering.
    """
    found = re.fullmatch(r"(.+)/([0-9]{1,9})-[0-9]{1,9}", name)
    name, before = (found[1], int(found[2]) - 1) if found else (name, 0)
    return f"{name}/{before + first}-{before + last}"
