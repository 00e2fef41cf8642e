import errno
import subprocess
import sys
import threading
import time

import numpy as np
import pytest

from phylocore.analysis import runner
from phylocore.analysis.api import Analysis
from phylocore.analysis.runner import Runner
from phylocore.analysis.step import Step, source_digest
from phylocore.analysis.store import Store
from phylocore.compute.cost import Cost
from phylocore.domain.arrays import Floats
from phylocore.domain.errors import LimitError, PhylocoreError
from tests.stock import protein_family, without_tree

calls = []


def numbers(count: int) -> Floats:
    calls.append(count)
    time.sleep(0.05)
    return np.arange(float(count))


def step(count, cost=None):
    return Step(numbers, count).stored("Counting", cost or Cost())


@pytest.fixture(autouse=True)
def no_calls_yet():
    calls.clear()


def test_a_second_analysis_reads_everything_back():
    first, second = (
        Analysis(without_tree(protein_family()), runner=Runner(Store())) for _ in range(2)
    )
    for analysis in (first, second):
        analysis.verdict(("pair", "tree"))
    assert first.runner.seconds
    assert not second.runner.seconds
    assert first.contacts(evidence=True).equals(second.contacts(evidence=True))
    np.testing.assert_array_equal(first.model("pair").couplings, second.model("pair").couplings)


def test_two_who_ask_at_once_compute_once():
    threads = [threading.Thread(target=Runner(Store()).get, args=(step(5),)) for _ in range(2)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert calls == [5]


@pytest.mark.parametrize(
    "damage",
    [lambda data: data[:-40], lambda data: b"", lambda data: data[:4000] + b"x" + data[4001:]],
)
def test_a_damaged_result_is_computed_again(damage):
    Runner(Store()).get(step(1000))
    path = Store().path(step(1000).key)
    path.write_bytes(damage(path.read_bytes()))
    np.testing.assert_array_equal(Runner(Store()).get(step(1000)), np.arange(1000))
    assert calls == [1000, 1000]


def test_a_full_disk_leaves_nothing_half_written_and_a_retry_works(monkeypatch):
    def fill_up(file, **arrays):
        file.write(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(np, "savez", fill_up)
        with pytest.raises(PhylocoreError, match=r"No space left on device. Free some space"):
            Runner(Store()).get(step(5))
    assert not [path for path in Store().folder.iterdir() if path.is_file() and path.stat().st_size]
    assert len(Runner(Store()).get(step(5))) == 5


def test_the_oldest_results_go_beyond_the_limit_and_other_files_stay(monkeypatch):
    monkeypatch.setenv("PHYLOCORE_CACHE_GB", "0.0002")
    store = Store()
    (store.folder / "mine.result").write_bytes(b"x" * 10**6)
    for count in (10_000, 10_001, 10_002):
        Runner(store).get(step(count))
    assert [step(count).key in store for count in (10_000, 10_001, 10_002)] == [False, True, True]
    store.clear(everyones=True)
    assert [path.name for path in store.folder.glob("*.result")] == ["mine.result"]


def test_clearing_spares_what_someone_else_uses():
    ours, theirs = Store(owner="us"), Store(owner="them")
    for store, count in ((ours, 1), (ours, 2), (theirs, 2), (theirs, 3)):
        Runner(store).get(step(count))
    ours.clear()
    assert [step(count).key in theirs for count in (1, 2, 3)] == [False, True, True]
    assert ours.size() == 0 < theirs.size()


def test_what_would_not_fit_is_refused_before_any_work(monkeypatch):
    monkeypatch.setattr(runner, "available_memory", lambda: 2e9)
    with pytest.raises(LimitError, match=r"about 5.0 GB of memory, and 2.0 GB is free. Trim"):
        Runner().run([step(1), step(2, Cost(memory=5e9))])
    assert not calls


MEASURE = """
import sys, tracemalloc
from phylocore.analysis.api import Analysis
from phylocore.analysis.runner import Runner
from phylocore.analysis.store import Store
from phylocore.domain.alphabet import PROTEIN
from tests.stock import family_of, random_codes

def plan(depth, length):
    analysis = Analysis(family_of(random_codes(depth, length, 21), PROTEIN), None, Runner(Store()))
    recipes = [analysis.recipe(name) for name in ("reweighted", "pair", "tree")]
    return analysis.runner.pending([recipe.scores for recipe in recipes])

Runner(Store()).run(plan(20, 8))
tracemalloc.start()
for step in plan(2500, 60):
    tracemalloc.reset_peak()
    before = tracemalloc.get_traced_memory()[0]
    Runner(Store(), threads=2).run([step])
    print(step.title, step.cost.peak(2), tracemalloc.get_traced_memory()[1] - before, sep=";")
"""


def test_memory_estimates_are_near_the_measured_peaks():
    lines = subprocess.run(
        [sys.executable, "-Xutf8", "-c", MEASURE], capture_output=True, encoding="utf-8", check=True
    ).stdout
    steps = [
        (title, float(estimate), float(peak))
        for title, estimate, peak in (line.split(";") for line in lines.splitlines())
    ]
    heavy = {
        title: estimate / peak for title, estimate, peak in steps if max(estimate, peak) > 15e6
    }
    assert len(heavy) >= 4
    assert all(0.8 < ratio < 2.5 for ratio in heavy.values()), heavy


@pytest.mark.parametrize(
    ("name", "matters"),
    [
        ("dca/methods/new.py", True),
        ("predict/weights/net.npz", True),
        ("top.py", True),
        ("ui/new.py", False),
        ("dca/__pycache__/new.pyc", False),
    ],
)
def test_keys_cover_nested_code_and_weight_files(tmp_path, name, matters):
    (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    digests = set()
    for text in ("one", "two"):
        (tmp_path / name).write_text(text)
        digests.add(source_digest.__wrapped__(tmp_path))
    assert len(digests) == 1 + matters


def test_a_store_with_room_is_not_listed_for_every_result(tmp_path, monkeypatch):
    store, listings = Store(tmp_path), []
    monkeypatch.setattr(store, "_results", lambda: listings.append(1) or [])
    for number in range(20):
        store.save(f"{number:064x}", np.zeros(10))
    assert len(listings) == 1


def summed(values: Floats, times: int) -> float:
    return float(times * values.sum())


def test_a_large_result_is_not_read_back_by_the_job_that_made_it_nor_kept_after(monkeypatch):
    monkeypatch.setattr(runner, "_LARGEST_HELD", 4000)
    store, read = Store(), []
    load = store.load
    monkeypatch.setattr(store, "load", lambda *given: (load(*given), read.append(given[0]))[0])
    large = [step(count, Cost(1)) for count in (1000, 2000)]
    sums = [
        Step(summed, each, times).stored("Summing", Cost()) for times in (1, 2) for each in large
    ]
    own = Runner(store)
    own.run(sums)
    assert [own.get(each) for each in sums] == [499_500, 1_999_000, 999_000, 3_998_000]
    assert read == []
    own.get(large[1])
    assert read == [large[1].key]
