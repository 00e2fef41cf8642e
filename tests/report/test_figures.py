"""Several structures, the 3D view and figures for a paper, through the command."""

import base64
import gzip
import io
import json
import os
import re
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

import gemmi
import numpy as np
import plotly.graph_objects as go
import pytest
from PIL import Image

import phylocore
from phylocore.domain.structure import HELIX, STRAND
from phylocore.figures.colouring import colouring
from phylocore.figures.contacts import arc_diagram
from phylocore.figures.maps import contact_map
from phylocore.figures.mutations import effect_map
from phylocore.figures.pixels import with_images
from phylocore.figures.ribbon import ribbon
from phylocore.figures.structure import structure_figure
from phylocore.figures.trees import draw_tree
from phylocore.report.exports import viewer_scene
from tests.stock import ROOT, protein_family, random_tree
from tests.texts import csv_rows, pdb_chain

QUERY = protein_family().numbering.letter
STOCKHOLM = "# STOCKHOLM 1.0\na {0}\nb {0}\n#=GC SS_cons {1}\n//\n"


def hairpin():
    """Residue k lies 5 Å from residue 15 − k."""
    return pdb_chain(QUERY[:8]) + "".join(
        line[:30] + f"{3.8 * (16 - int(line[22:26])):8.3f}" + line[38:]
        for line in pdb_chain(QUERY, missing=range(8), y=5).splitlines(keepends=True)
    )


def texts_in(path):
    root = ElementTree.parse(path).getroot()
    assert not list(root.iterfind(".//{*}image"))
    return {"".join(text.itertext()) for text in root.iterfind(".//{*}text")}


def test_a_pair_that_touches_in_any_structure_is_no_miss(command):
    stem = "$a&b$" if os.name == "nt" else "$a<b>$"  # Windows allows no < in a file's name.
    odd = f"{stem}.pdb"
    Path("open.pdb").write_text(pdb_chain(QUERY, missing=[15]))
    Path(odd).write_text(hairpin())
    line = f"run family.fasta --corrections naive --structure open.pdb --structure '{odd}'"
    status, output, _ = command(f"{line} --export svg --out r")
    assert status == 0
    assert "0 only in open" in output
    pairs = {(row["i"], row["j"]): row for row in csv_rows(Path("r/contacts.csv"))}
    for row in pairs.values():
        own = [float(row[title]) for title in ("distance_open", f"distance_{stem}") if row[title]]
        assert float(row["distance"]) == min(own)
        assert row["contact"] == str(min(own) < 8).lower()
    assert (pairs["2", "15"]["distance"], pairs["2", "15"]["distance_open"]) == ("5", "49.4")
    assert pairs["1", "16"]["distance_open"] == ""
    misses = csv_rows(Path("r/unexplained.csv"))
    assert misses
    assert all(pairs[row["column_i"], row["column_j"]]["contact"] == "false" for row in misses)
    assert f"only in {stem}" in texts_in("r/contact_map_naive.svg")
    assert json.loads(Path("r/summary.json").read_text())["command"].count("--structure") == 2


def test_figures_for_a_paper_are_vectors_with_text_at_a_columns_width(command):
    Path("a.pdb").write_text(hairpin())
    assert command("run family.fasta --structure a.pdb --export svg,pdf --out r")[0] == 0
    expected = {
        "contact_map_tree": ("Residue", 85),
        "contact_map_prediction": ("100%", 85),
        "ppv": ("random pairs", 85),
        "site_scatter": ("Observed fᵢ", 85),
        "pair_scatter": ("Observed cᵢⱼ", 85),
        "spectra": ("Eigenvalue", 85),
        "mutant_map": ("Damage", 174),
    }
    for stem, (text, width) in expected.items():
        assert text in texts_in(f"r/{stem}.svg")
        pdf = Path(f"r/{stem}.pdf").read_bytes()
        assert float(re.search(rb"/MediaBox \[ 0 0 (\S+)", pdf)[1]) == pytest.approx(
            width * 72 / 25.4
        )
        assert b"/FontFile2" in pdf
        assert b"/Subtype /Image" not in pdf


@pytest.fixture(scope="module")
def dhfr():
    return phylocore.sample("dhfr").family


def test_helices_and_strands_agree_with_the_depositors(dhfr):
    text = gzip.decompress((ROOT / "sample_data/dhfr/3QL0.pdb.gz").read_bytes()).decode()
    stated = gemmi.read_pdb_string(text)
    found = dict(zip(dhfr.structure.residue, dhfr.secondary, strict=True))
    strands = [strand for sheet in stated.sheets for strand in sheet.strands]
    for mark, elements in ((HELIX, stated.helices), (STRAND, strands)):
        ends = [(each.start.res_id.seqid.num, each.end.res_id.seqid.num) for each in elements]
        cores = {str(number) for first, last in ends for number in range(first + 1, last)}
        whole = {str(number) for first, last in ends for number in range(first, last + 1)}
        ours = {number for number in found if found[number] == mark}
        assert len(ours & cores) > 0.8 * len(cores) > 20
        assert len(ours & whole) > 0.85 * len(ours)


def test_the_ribbon_follows_the_backbone_and_is_wide_on_helices(dhfr):
    piece = dhfr.structure.backbone[0]
    rings = ribbon(piece, 4).vertices.reshape(-1, 8, 3)[::4]
    marks = np.array([*piece.secondary])
    assert np.allclose(rings.mean(axis=1)[marks != STRAND], piece.trace[marks != STRAND])
    widths = np.linalg.norm(rings[:, 0] - rings[:, 4], axis=1)
    assert widths[marks == HELIX].min() > 3 * widths[marks == "-"].max()


@pytest.mark.parametrize("choice", ["chain", "conservation", "rate", "damage"])
def test_the_scripts_have_the_colours_of_the_view(tmp_path, command, choice):
    Path("a.pdb").write_text(hairpin())
    analysis = phylocore.load("family.fasta", structure="a.pdb", colour_by=choice)
    view, scene = structure_figure(analysis, "naive", count=16), viewer_scene(analysis, "naive")
    values = colouring(analysis).values
    assert np.unique(view.data[0].intensity) == pytest.approx(np.unique(values.astype(np.float32)))
    assert (len(set(scene.colours)) == 1) == (choice == "chain")
    lines = [trace for trace in view.data if trace.type == "scatter3d" and trace.mode == "lines"]
    drawn = [(trace.line.color, len(trace.x) // 3) for trace in lines]
    assert drawn == [(colour, len(pairs)) for _, colour, pairs in scene.groups]


def test_a_maps_axes_carry_the_secondary_structure_of_ss_cons(load):
    family = load(STOCKHOLM.format("MKLE..FPQW", "-HHG..TEE-"))
    assert family.secondary == "-HHH-EE-"
    drawn = contact_map(family, "naive", np.eye(8), np.ones((8, 8), bool), None, count=1)
    strips = {trace.name: trace.x[:2].tolist() for trace in drawn.data if trace.mode == "lines"}
    assert strips == {"helix": [0.5, 3.5], "strand": [4.5, 6.5]}


def test_the_arcs_set_the_top_pairs_against_the_base_pairs(load):
    family = load(STOCKHOLM.format("GGAUAACC", "<<....>>"))
    scores = np.zeros((8, 8))
    scores[0, 7] = scores[2, 5] = 1
    arcs = arc_diagram(family, "naive", scores, np.ones((8, 8), bool)).data
    assert {arc.name: (arc.x[-2], arc.x[0], arc.y[12] > 0) for arc in arcs} == {
        "base pair, found": (0, 7, True),
        "base pair, missed": (1, 6, True),
        "top pair, a base pair": (0, 7, False),
        "top pair, other": (2, 5, False),
    }


def test_a_structures_base_pairs_need_both_hydrogen_bonds(load):
    def base(number, letter, *atoms):
        places = {"C4'": (5.0 * number, 40), **dict(atoms)}
        return "".join(
            f"ATOM  {number:5d}  {name:<3} {letter:>3} A{number:4d}    {x:8.3f}{y:8.3f}   0.000"
            f"  1.00  0.00           {name[0]}\n"
            for name, (x, y) in places.items()
        )

    sequence = "GGAUAGAUAGCAUACC"
    bonded = {
        1: [("N1", (0, 0)), ("O6", (2, 0))],
        16: [("N3", (0, 2.9)), ("N4", (2, 2.9))],
        2: [("N1", (20, 0)), ("O6", (22, 0))],
        15: [("N3", (20, 2.9)), ("N4", (22, 5))],
    }
    text = "".join(base(k, letter, *bonded.get(k, ())) for k, letter in enumerate(sequence, 1))
    assert load(f">a\n{sequence}\n", structure=text).known_base_pairs.tolist() == [[0, 15]]


def test_a_trees_one_line_covers_every_branch_and_nothing_else():
    drawing = draw_tree(random_tree(12))
    walk = drawing.branches()
    corners = np.column_stack([walk.x, walk.y])
    walked = {frozenset(map(tuple, pair)) for pair in pairwise(corners)}
    x, y = drawing.x.astype(np.float32), drawing.y.astype(np.float32)
    expected = set()
    for node, above in list(enumerate(drawing.tree.parent))[1:]:
        bend = (x[above], y[node])
        expected |= {frozenset([bend, (x[end], y[end])]) for end in (node, above)}
    assert walked == expected


def test_a_large_heat_map_becomes_an_image_with_its_colours():
    cells = np.tile([0, 1, 2], (1000, 1))
    shades = [[0, "rgba(0,0,0,0)"], [0.5, "#FF0000"], [1, "rgb(0, 0, 255)"]]
    heat = go.Heatmap(z=cells, zmin=0, zmax=2, colorscale=shades, hoverinfo="skip")
    source = with_images(go.Figure(heat)).data[1].source
    pixels = np.array(Image.open(io.BytesIO(base64.b64decode(source.partition(",")[2]))))
    assert pixels.shape == (1000, 3, 4)
    assert pixels[-1].tolist() == [[0, 0, 0, 0], [255, 0, 0, 255], [0, 0, 255, 255]]


def test_a_list_of_mutants_is_counted_in_the_findings_and_ringed_on_the_map(command):
    first, second = protein_family().numbering.labels()[:2]
    new = next(letter for letter in "ACD" if letter not in first + second)
    Path("list.txt").write_text(f"{first}{new}\n{second}{new}\nA900C\n")
    status, out, _ = command("run family.fasta --mutants list.txt --export svg --out results")
    assert status == 0
    assert "Scored 2 of your 3 mutants." in out
    assert "rings: your table" in Path("results/mutant_map.svg").read_text("utf-8")
    rings = effect_map(phylocore.load("family.fasta", mutants="list.txt"), "tree").data[-1]
    assert (list(rings.x), list(rings.y)) == ([first, second], [new, new])
