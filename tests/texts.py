"""Small files, written out."""

import csv
import io
import zipfile

import pytest
from Bio.SeqUtils import seq3

from phylocore.domain.errors import AmbiguityError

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


def question_of(load, alignment, **given):
    with pytest.raises(AmbiguityError) as raised:
        load(alignment, **given)
    return raised.value.question


def zipped(files):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()


def workbook(**sheets):
    """The least that makes an xlsx file. Each sheet is a list of rows."""

    def cell(value):
        if isinstance(value, str):
            return f'<c t="inlineStr"><is><t>{value}</t></is></c>'
        return "<c/>" if value is None else f"<c><v>{value}</v></c>"

    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    listed = "".join(f'<sheet name="{name}" r:id="{name}"/>' for name in sheets)
    links = "".join(
        f'<Relationship Id="{name}" Type="{kind}/worksheet" Target="worksheets/{name}.xml"/>'
        for name in sheets
    )
    main = f'<Relationship Id="w" Type="{kind}/officeDocument" Target="xl/workbook.xml"/>'
    files = {
        "[Content_Types].xml": "<Types/>",
        "_rels/.rels": f"<Relationships>{main}</Relationships>",
        "xl/workbook.xml": f'<workbook xmlns:r="{kind}"><sheets>{listed}</sheets></workbook>',
        "xl/_rels/workbook.xml.rels": f"<Relationships>{links}</Relationships>",
    }
    for name, rows in sheets.items():
        data = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in rows)
        files[f"xl/worksheets/{name}.xml"] = f"<worksheet><sheetData>{data}</sheetData></worksheet>"
    return zipped(files)
