import dendropy
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from phylocore.domain.errors import InputError
from phylocore.formats.trees.newick import format_newick, parse_newick
from tests.texts import ODD_NAMES, fasta, noted

ROWS = fasta({"ab/1-4 first one": "MKLE", "b": "MRLE", "c": "MQLE"})
CLADE = "<clade branch_length='{}'><name>{}</name></clade>"


def leaf_depths(tree):
    return tree.depths()[tree.leaf_of_row].tolist()


@pytest.mark.parametrize(
    "text",
    [
        "((ab/1-4:1,b:2)95.2/100:3,c:4E+000);",
        "[&R] (c:4,(b:[&r=1]2,'ab/1-4 first one':1[&&NHX:S=x]):3[98]):0.5",
        "(((ab_1-4_first_one:0.5):0.5,b:2):3,c:4,extra:1);(b:1,c:1);",
        "((ab_1\n-4:1,b:2.\n0):3,c:4);",
        "#NEXUS\nbegin trees; translate 1 'ab/1-4', 2 b, 3 c;\n"
        "tree t [&lnP=-1] = [&R] ((1[&h={1,2}]:1,2:2):3,3:4);end;",
        "<phyloxml><phylogeny><clade><clade><branch_length>3</branch_length>"
        f"{CLADE.format(1, 'ab/1-4')}{CLADE.format(2, 'b')}</clade>{CLADE.format(4, 'c')}"
        "</clade></phylogeny></phyloxml>",
    ],
)
def test_every_spelling_gives_the_same_tree(load, text):
    tree = load(ROWS, tree=text).tree
    assert (tree.size, leaf_depths(tree)) == (5, [4, 5, 4])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(b,c);", "no branch lengths.*leave the tree out"),
        ("(b:1,c);", "no length on 1 of"),
        ("(b:x,c:1);", "where a branch length"),
        ("((b:1,c:1)", "ends before"),
        (ROWS, "not a Newick tree"),
        ("(x:1,y:1);", "named like x, y"),
    ],
)
def test_bad_trees_name_their_cause(load, text, message):
    with pytest.raises(InputError, match=message):
        load(ROWS, tree=text)


def test_the_common_set_is_used_and_the_query_survives(load):
    family = load(ROWS, tree="(b:-1,c:1,x:1);")
    assert (family.alignment.names, family.numbering.letter) == (("b", "c"), "MKLE")
    assert leaf_depths(family.tree) == [0, 1]
    assert all(noted(family, text) for text in ("1 leaf", "1 sequence missing", "1 negative"))


def test_repeated_names_that_make_leaves_ambiguous_are_reported(load):
    family = load(ROWS + ">d\nMKKE\n>d\nMEEE\n", tree="(b:1,c:1,d:1,d:2);")
    assert family.alignment.names == ("b", "c")
    assert noted(family, "2 leaves ambiguous")


def test_a_deep_ladder_survives_a_round_trip():
    text = "(" * 20_000 + "s:1.0" + "".join(f",s{at}:1.0):1.0" for at in range(20_000))
    assert format_newick(*parse_newick(text, "ladder")) == text.removesuffix(":1.0") + ";\n"


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.randoms(use_true_random=False))
def test_round_trips_agree_with_dendropy_in_any_child_order(random):
    nodes = ["'" + name.replace("'", "''") + "'" for name in ODD_NAMES]
    while len(nodes) > 1:
        random.shuffle(nodes)
        count = random.randint(2, 3)
        children = ",".join(f"{node}:{random.random()}" for node in nodes[:count])
        nodes[:count] = [f"({children})"]
    tree, names = parse_newick(format_newick(*parse_newick(nodes[0], "tree")), "tree")
    leaves = dendropy.Tree.get(data=nodes[0] + ";", schema="newick").leaf_nodes()
    assert names == [leaf.taxon.label for leaf in leaves]
    assert np.allclose(leaf_depths(tree), [leaf.distance_from_root() for leaf in leaves])
