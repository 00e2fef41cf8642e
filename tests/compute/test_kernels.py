import subprocess
import sys

import numpy as np
import pytest

from phylocore.compute import vectors
from phylocore.compute.descent import minimise
from phylocore.compute.kernel import kernel
from phylocore.compute.linalg import invert_in_place
from phylocore.compute.matches import RowMatcher
from phylocore.compute.onehot import PANEL, OneHot, new_panel
from phylocore.compute.work import Work
from tests.reference import one_hot
from tests.stock import ROOT, random_codes


@pytest.mark.parametrize("shape", [(1, 2, 2), (50, 7, 21), (3500, 3, 5), (9, 160, 21)])
def test_one_hot_products_match_dense_ones_across_tiles(shape):
    codes, random = random_codes(*shape), np.random.default_rng(1)
    design, dense = OneHot(codes, shape[2]), one_hot(codes, shape[2])
    features, rows = new_panel(design.features), new_panel(design.depth)
    features[:] = random.normal(size=features.shape)
    expected = dense @ features
    design.times(features, rows)
    np.testing.assert_allclose(rows, expected, atol=1e-3)
    design.transposed_times(rows, features)
    np.testing.assert_allclose(features, dense.T @ rows, atol=0.05)


@pytest.mark.parametrize("size", [3, 256, 600])
def test_tiled_inverse_is_the_inverse_on_any_number_of_threads(size):
    factor = np.random.default_rng(0).normal(size=(size, size))
    matrix = factor @ factor.T / size + np.eye(size)
    one, three = np.tril(matrix).astype(np.float32), matrix.astype(np.float32)
    invert_in_place(one, Work(1))
    invert_in_place(three, Work(3))
    np.testing.assert_allclose(one, np.linalg.inv(matrix), atol=1e-5)
    np.testing.assert_array_equal(one, three)


@pytest.mark.parametrize("length", [1, 64, 300])
def test_matches_count_only_the_counted_entries(length):
    codes = random_codes(140, length, 4)
    expected = ((codes[:5, None] == codes[None]) & (codes > 0)).sum(axis=2)
    found = RowMatcher(codes, codes > 0).matches(slice(0, 5), slice(0, 140))
    np.testing.assert_array_equal(found, expected)


def test_descent_finds_the_minimum_of_a_badly_scaled_bowl():
    curvature, centre = np.geomspace(0.1, 300, 64), np.linspace(-1, 1, 64)

    def bowl(x, gradient):
        gradient[:] = curvature * (x - centre)

    np.testing.assert_allclose(minimise(bowl, np.zeros(64, np.float32), 1e-6), centre, atol=0.01)


@kernel
def apply_vector_functions(x, out):
    vector = vectors.load(x, 0, PANEL)
    vectors.store(out, 0, vectors.exponential(vector))
    vectors.store(out, 64, vectors.inverse_root(vector * vector + 1))
    vectors.store(out, 128, 3 / vectors.larger(vector, 2) + vectors.equal(vector, x[5]))
    vectors.store(out, 192, vectors.load_repeated(x, 2, (0, 0, 0, 0, 0), PANEL))


def test_vector_functions_match_numpy():
    x, out = np.linspace(-70, 70, 64, dtype=np.float32), new_panel(4)
    apply_vector_functions(x, out)
    expected = [
        np.exp(x.clip(-60, 60)),
        (x * x + 1) ** -0.5,
        3 / np.maximum(x, 2) + (x == x[5]),
        [*np.repeat(x[2:14], 5), *[x[13]] * 4],
    ]
    np.testing.assert_allclose(out, expected, rtol=1e-5)


def test_a_stored_kernel_runs_without_importing_the_compiler():
    code = (
        "import sys, numpy as np; from phylocore.compute.matches import RowMatcher; "
        "print(RowMatcher(np.ones((1, 3), np.uint8)).matches(slice(1), slice(1))[0, 0], "
        "'scipy.linalg' in sys.modules)"
    )
    outputs = [subprocess.check_output([sys.executable, "-c", code], cwd=ROOT) for _ in range(2)]
    assert outputs[1].split() == [b"3", b"False"]
