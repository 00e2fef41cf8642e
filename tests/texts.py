"""Small files, written out."""

import csv

from Bio.SeqUtils import seq3

PROTEIN = "MKTAYIAKQRQISFVKSHFSRQLEERLGWDPNC"
ODD_NAMES = ["![x](http://localhost/x)", "<b>x</b>", "</script>", "=1+1", "../x", "a;b'c(1)"]


def fasta(rows):
    return "".join(f">{name}\n{row}\n" for name, row in rows.items())


def rows_of(alignment):
    return [alignment.alphabet.decode(row) for row in alignment.codes]


def noted(family, text):
    return any(text in note for note in family.notes)


def pdb_chain(letters, chain="A", *, first=1, missing=(), y=0.0, nucleic=False):
    """A straight chain along x, 3.8 Å a residue, with a side-chain atom 1.5 Å along z."""
    atoms = (("C4'", 0), ("N1", 1.5)) if nucleic else (("CA", 0), ("CB", 1.5))
    return "".join(
        f"ATOM  {at:5d}  {atom:<3} {letter if nucleic else seq3(letter).upper():>3} {chain}"
        f"{first + at:4d}    {3.8 * at:8.3f}{y:8.3f}{z:8.3f}  1.00  0.00           {atom[0]}\n"
        for at, letter in enumerate(letters)
        if at not in missing
        for atom, z in atoms
    )


def csv_rows(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))
