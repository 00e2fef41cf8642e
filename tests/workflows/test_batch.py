import csv
import os
import subprocess
import sys

import pytest

from phylocore.analysis.request import Request
from phylocore.family.inputs import Inputs
from phylocore.formats.source import Source
from phylocore.formats.trees.newick import format_newick
from phylocore.workflows.batch import Order, run_batch
from phylocore.workflows.discovery import find_families, folder_name
from tests.stock import ROOT, free_port, protein_family, write_fasta

ORDER = Order(Request(Inputs(Source.of("unused")), evidence=True))


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "families").mkdir()
    for seed, name in enumerate(("one", "two", "three", "four")):
        write_fasta(folder / f"{name}.fasta", protein_family(seed=seed))
    return folder


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(">a\nAC\n" if name.endswith("plain") else "text")


def found(path):
    families, skipped = find_families(path)
    return {
        family.name: family.problem or sorted(source.name for source in family.sources.values())
        for family in families
    }, skipped


def test_folders_as_iqtree_and_raxml_leave_them(tmp_path):
    left = "treefile contree uniqueseq.phy splits.nex best_scheme.nex bionj log iqtree"
    touch(tmp_path, "a.fasta", *(f"a.fasta.{ending}" for ending in left.split()))
    touch(tmp_path, "b.phy", "b.contree", "c.fa", "c.fa.raxml.bestTree", "c.fa.raxml.reduced.phy")
    assert found(tmp_path)[0] == {
        "a": ["a.fasta", "a.fasta.treefile"],
        "b": ["b.contree", "b.phy"],
        "c": ["c.fa", "c.fa.raxml.bestTree"],
    }


def test_folders_as_colabfold_leaves_them(tmp_path):
    models = ["unrelaxed_rank_002_m1", "unrelaxed_rank_001_m3", "relaxed_rank_001_m3"]
    touch(tmp_path, "a.a3m", "a_env/uniref.a3m", "a_env/bfd.a3m", *(f"a_{m}.pdb" for m in models))
    touch(tmp_path, "job/b.a3m", "job/b_unrelaxed_rank_10_m.pdb", "job/b_unrelaxed_rank_2_m.pdb")
    assert found(tmp_path)[0] == {
        "a": ["a.a3m", "a_relaxed_rank_001_m3.pdb"],
        "job": ["b.a3m", "b_unrelaxed_rank_2_m.pdb"],
    }


def test_a_manifest_of_one_column_keeps_its_paths_whole(tmp_path):
    (tmp_path / "list.csv").write_text("Alignment\nmy data/a, b.fasta\nmy data/c, d.fasta\n")
    assert found(tmp_path / "list.csv")[0] == {"a, b": ["a, b.fasta"], "c, d": ["c, d.fasta"]}


def test_files_are_grouped_by_stem_or_by_subfolder(tmp_path):
    touch(
        tmp_path,
        "a.fasta.gz",
        "a.nwk",
        "a.pdb",
        "b.sto",
        "b.sto.treefile",
        "c.plain",
        "README.md",
        "lone.pdb",
        "d/x.a3m",
        "d/y.cif",
        "d/z.npy",
    )
    families, skipped = found(tmp_path)
    assert families == {
        "a": ["a.fasta.gz", "a.nwk", "a.pdb"],
        "b": ["b.sto", "b.sto.treefile"],
        "c": ["c.plain"],
        "d": ["x.a3m", "y.cif"],
    }
    assert sorted(skipped) == ["README.md", "d/z.npy", "lone.pdb"]


def test_colliding_names_are_reported(tmp_path):
    touch(tmp_path, "a.fasta", "a.sto", "b.fasta", "B/b.fasta")
    assert all("Names collide" in problem for problem in found(tmp_path)[0].values())
    assert folder_name("../x") == "_._x"


def test_a_manifest_saved_by_a_spreadsheet_is_read(tmp_path):
    (tmp_path / "list.csv").write_text(
        "My families;;\r\nAlignment;Query;Structure\r\nmsa/a.fa;s3;\r\n;;\r\nb.fa;;b.pdb\r\n",
        encoding="utf-8-sig",
    )
    first, second = find_families(tmp_path / "list.csv")[0]
    assert (first.name, first.query, first.sources["alignment"].path) == (
        "a",
        "s3",
        tmp_path / "msa" / "a.fa",
    )
    assert (second.query, second.sources["structure"].name) == (None, "b.pdb")


def test_one_bad_file_stops_nothing_and_a_second_run_resumes(folder, tmp_path):
    (folder / "bad.fasta").write_text(">a\nACDE\n>b\nAC\n")
    family = protein_family(seed=0)
    (folder / "one.nwk").write_text(format_newick(family.tree, family.alignment.names))
    out = tmp_path / "out"
    command = [sys.executable, "-m", "phylocore", "batch", folder, "--out", out]
    assert subprocess.run(command, capture_output=True).returncode == 1
    with (out / "triage.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert [row["status"] for row in rows] == ["ok"] * 4 + ["failed"]
    assert "different lengths" in rows[-1]["message"]
    signals = [float(row["signal"]) for row in rows[:4]]
    assert signals == sorted(signals, reverse=True)
    assert all(
        rows[0][column]
        for column in ("effective_sequences", "independent_draws", "mu", "agreement", "verdict")
    )
    assert "inferred" not in (out / "one" / "summary.json").read_text()

    def written():
        return {
            name: (out / name / "summary.json").stat().st_mtime_ns
            for name in ("one", "two", "three", "four")
        }

    before = written()
    (out / "two" / "contacts.csv").unlink()
    write_fasta(folder / "three.fasta", protein_family(seed=9))
    (folder / "bad.fasta").unlink()
    assert subprocess.run(command, capture_output=True).returncode == 0
    assert [name for name, time in written().items() if time != before[name]] == ["two", "three"]


def test_a_cluster_finishes_although_a_worker_is_killed(folder, tmp_path):
    distributed = pytest.importorskip("distributed")
    address, dask = f"tcp://127.0.0.1:{(port := free_port())}", [sys.executable, "-m", "dask"]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "cwd": tmp_path}
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    importable = os.environ | {"PYTHONPATH": str(ROOT)}
    scheduler = [*dask, "scheduler", "--port", str(port), *local]
    processes = [subprocess.Popen(scheduler, env=importable, **quiet)]
    try:
        for number in range(2):
            own = importable | {"PHYLOCORE_CACHE": str(tmp_path / f"worker{number}")}
            processes.append(
                subprocess.Popen(
                    [*dask, "worker", address, "--nthreads", "1", "--no-nanny", *local],
                    env=own,
                    **quiet,
                )
            )
        with distributed.Client(address, timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
        families = find_families(folder)[0]
        remote = run_batch(
            families,
            ORDER,
            tmp_path / "remote",
            threads=1,
            scheduler=address,
            on_row=lambda row: processes[1].kill(),
        )
    finally:
        for process in processes:
            process.kill()
            process.wait()
    assert [row.message or row.status for row in remote] == ["ok"] * 4
    assert remote == run_batch(families, ORDER, tmp_path / "local", threads=2)
    # With nothing left to do, it does not need the scheduler.
    assert remote == run_batch(families, ORDER, tmp_path / "remote", threads=1, scheduler=address)
    assert (tmp_path / "remote" / "one" / "contacts.csv").read_bytes() == (
        tmp_path / "local" / "one" / "contacts.csv"
    ).read_bytes()
