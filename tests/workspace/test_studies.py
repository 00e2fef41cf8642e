import io
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from phylocore.analysis.request import Request
from phylocore.family.inputs import Inputs
from phylocore.simulate.design import Simulation
from phylocore.workspace.studies import Contents, SimulationOrder, Study
from phylocore.workspace.workspace import Workspace, new_token


@pytest.fixture
def workspace():
    return Workspace(new_token())


def add(workspace, title, **files):
    sources = {role: workspace.keep(role, io.BytesIO(text)) for role, text in files.items()}
    study = Study(title, Request(Inputs(**sources)))
    workspace.change(lambda contents: contents.added(study))
    return study


def test_changes_made_at_the_same_time_are_all_kept(workspace):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda _: add(workspace, "a", alignment=b"A"), range(16)))
    titles = [study.title for study in workspace.read().studies]
    assert titles == ["a", *(f"a ({number})" for number in range(2, 17))]


def test_a_study_keeps_its_identity_and_takes_no_others_title(workspace):
    first, second = (add(workspace, title, alignment=b"A") for title in "ab")
    contents = workspace.read().changed(second.id, title="a").changed(first.id, title="a")
    listed = [(study.id, study.title) for study in contents.opened(second.id).studies]
    assert listed == [(second.id, "a (2)"), (first.id, "a")]


def test_deleting_a_study_deletes_only_the_files_that_no_other_has(workspace):
    gone = add(workspace, "a", alignment=b"shared", tree=b"own")
    add(workspace, "b", alignment=b"shared")
    workspace.change(lambda contents: contents.without(gone.id))
    assert [source.path.exists() for source in gone.request.sources.values()] == [True, False]


def test_everything_is_read_back_as_it_was_written(workspace):
    study = add(workspace, "a", alignment=b"A")
    design = Simulation(mutations_per_branch=float("inf"), tree_shape="ladder")
    study = replace(study, opening=study.request.revised(mu=2), simulation="so", in_triage=True)
    contents = Contents((study,), design, SimulationOrder(design, study.id), "a notice")
    workspace.change(lambda _: contents)
    assert workspace.read() == contents
