"""Rows that do not spell their residues out: identity dots, codons and annotation rows."""

import re
from collections import Counter
from dataclasses import replace

from phylocore.domain.errors import AmbiguityError, InputError, Question
from phylocore.formats.alignments.records import Records, first_word, with_usual_symbols
from phylocore.formats.notes import Notes, counted, examples, shortened

_ANNOTATION = re.compile(r"((ss|sa|aa)_(pred|conf|dssp)|(\S*_)?[Cc]onsensus)(\s|$)")
_SAMPLED_ROWS = 200
# Even unrelated proteins have the same letter at more of their positions than this.
_CHANCE_IDENTITY = 0.04
_NUCLEOTIDES = re.compile(r"[ACGTUNRYKMSWBDHVX?!.~-]*")
_STOP = re.compile("TA[AG]|TGA")


def without_annotations(records: Records, source_name: str, notes: Notes) -> Records:
    """The records without the secondary structure and consensus that HH-suite stores as rows."""
    dropped = [first_word(header) for header in filter(_ANNOTATION.match, records.headers)]
    if not dropped:
        return records
    notes.add(f"Dropped {counted(len(dropped), 'annotation row')}: {examples(dropped, 5)}.")
    kept = [row for row, header in enumerate(records.headers) if not _ANNOTATION.match(header)]
    if not kept:
        raise InputError(f"{source_name} holds no sequences. Check that it was saved in full.")
    return replace(
        records,
        headers=[records.headers[row] for row in kept],
        rows=[records.rows[row] for row in kept],
    )


def with_dots_read(records: Records, dots: str | None, source_name: str, notes: Notes) -> Records:
    """The records, with dots replaced by the first row's letters if that is what they mean.

    `dots` is "gaps", "identical", or None to detect which. A program that writes identity dots
    never repeats a letter of the first row, whereas relatives that are spelled out often do. Raises
    AmbiguityError if there are some repeats, but fewer than chance would give.
    """
    first, sample = records.rows[0].upper(), _sample(records.rows[1:])
    if records.dots_are_gaps or "." in first or not any("." in row for row in sample):
        return records
    if any(len(row) != len(first) for row in sample):
        return records
    if dots is None:
        pairs = (pair for row in sample for pair in zip(first, row.upper(), strict=True))
        same = Counter(a == b for a, b in pairs if a.isalpha() and b.isalpha())
        if 0 < same[True] < _CHANCE_IDENTITY * same.total():
            text = f"The dots in {source_name} could be gaps, or mean “same as the first row”."
            answers = (("identical", "the first row's letter"), ("gaps", "gaps"))
            raise AmbiguityError(Question(text, "dots", answers, preview_rows(records)))
        dots = "gaps" if same[True] else "identical"
    if dots == "gaps":
        return records
    notes.add(f"Read the dots of {source_name} as the letters of its first row.")
    return replace(records, rows=with_usual_symbols(records.rows, "", "", "."))


def looks_like_codons(records: Records) -> bool:
    """Whether the rows seem to be the codons of a gene.

    They do if they are nucleotides with almost no stop codon inside the reading frame, though the
    two other frames have many.
    """
    rows = [row.upper().replace("U", "T") for row in _sample(records.rows)]
    width = len(rows[0])
    if width % 3 or not all(len(row) == width and _NUCLEOTIDES.fullmatch(row) for row in rows):
        return False
    ends = [len(row.rstrip("-.~")) - 3 for row in rows]
    stops = [
        stop.start()
        for row, end in zip(rows, ends, strict=True)
        for stop in _STOP.finditer(row, 0, max(end, 0))
        if stop.start() % 3 or stop[0] != "TGA"  # In mitochondria TGA is an amino acid.
    ]
    shifted = [at for at in stops if at % 3]
    # Relatives share their stops, so only those in different columns are separate evidence.
    return len(set(shifted)) >= 5 and len(stops) - len(shifted) < 0.04 * len(shifted)


def translated(records: Records, source_name: str, notes: Notes) -> Records:
    """The records translated into protein by the standard genetic code.

    A stop becomes a gap, and an incomplete or ambiguous codon becomes X.
    """
    from Bio.Data.CodonTable import standard_dna_table as code

    gaps = [*code.stop_codons, "---", "...", "~~~"]
    letters = code.forward_table | dict.fromkeys(gaps, "-")
    rows = [
        "".join([letters.get(row[at : at + 3], "X") for at in range(0, len(row), 3)])
        for row in (row.upper().replace("U", "T") for row in records.rows)
    ]
    notes.add(f"Translated the codons of {source_name} by the standard genetic code.")
    return Records(records.headers, rows, has_names=records.has_names)


def preview_rows(records: Records) -> tuple[tuple[str, ...], ...]:
    """A table of the first few names and sequences, titles first, to show with a `Question`."""
    shown = zip(records.headers[:6], records.rows, strict=False)
    return (("Name", "Sequence"), *((shortened(name), shortened(row)) for name, row in shown))


def _sample(rows: list[str]) -> list[str]:
    return rows[:: 1 + len(rows) // _SAMPLED_ROWS]
