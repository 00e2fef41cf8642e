"""The most likely pair table for given counts, under fixed marginals (Eq. 14).

Maximising Σ n·log ω gives ω(A, B) = n(A, B) / (α_A + β_B). Rescaling rows and columns in
turn would meet the constraints too, but is not the maximum.
"""

import numpy as np

from phylocore.compute.kernel import kernel
from phylocore.domain.arrays import Floats


@kernel
def most_likely_table(counts: Floats, rows: Floats, columns: Floats) -> Floats:
    """The (q, q) table ω that maximises Σ counts·log ω with the marginals `rows` and `columns`.

    It is found by primal-dual Newton steps on ω·(α + β) = n. Inputs must be positive float64.
    """
    q = len(rows)
    omega, dual, ratio = np.empty((q, q)), np.empty((q, q)), np.empty((q, q))
    system = np.empty((q, q))
    row_ratio, alpha, beta = np.empty(q), np.empty(q), np.empty(q)
    for a in range(q):
        for b in range(q):
            omega[a, b] = rows[a] * columns[b]
    dual[:] = counts.sum()
    for _ in range(100):
        system[:] = 0
        for b in range(q):
            beta[b] = -columns[b]
        for a in range(q):
            row_ratio[a], alpha[a] = 0, -rows[a]
            for b in range(q):
                ratio[a, b] = omega[a, b] / dual[a, b]
                row_ratio[a] += ratio[a, b]
                alpha[a] += counts[a, b] / dual[a, b]
                beta[b] += counts[a, b] / dual[a, b]
            for b in range(q):  # eliminate α_a
                share = ratio[a, b] / row_ratio[a]
                beta[b] -= share * alpha[a]
                for c in range(q):
                    system[b, c] -= share * ratio[a, c]
                system[b, b] += ratio[a, b]
        # α + k and β − k are the same solution; tie down one β to choose among them.
        system[columns.argmax(), columns.argmax()] += row_ratio.sum()
        _solve_in_place(system, beta)
        worst_primal, worst_dual, largest = 0.0, 0.0, 0.0
        for a in range(q):
            for b in range(q):
                alpha[a] -= ratio[a, b] * beta[b]
            alpha[a] /= row_ratio[a]
            for b in range(q):
                dual_change = (alpha[a] + beta[b]) / dual[a, b]
                ratio[a, b] = counts[a, b] / (dual[a, b] * omega[a, b]) - 1 - dual_change
                worst_primal, worst_dual = (
                    max(worst_primal, -ratio[a, b]),
                    max(worst_dual, -dual_change),
                )
                largest = max(largest, abs(ratio[a, b]))
        primal_step, dual_step = 0.9 / max(worst_primal, 0.9), 0.9 / max(worst_dual, 0.9)
        for a in range(q):
            for b in range(q):
                omega[a, b] *= 1 + primal_step * ratio[a, b]
                dual[a, b] += dual_step * (alpha[a] + beta[b])
        if max(largest, worst_dual) < 1e-3:  # the error left is about the square of this
            break
    return omega


@kernel
def _solve_in_place(matrix: Floats, vector: Floats) -> None:
    """Gaussian elimination, which needs no pivoting on a positive definite matrix."""
    size = len(vector)
    for pivot in range(size):
        for row in range(pivot + 1, size):
            factor = matrix[row, pivot] / matrix[pivot, pivot]
            vector[row] -= factor * vector[pivot]
            for column in range(size):
                matrix[row, column] -= factor * matrix[pivot, column]
    for row in range(size - 1, -1, -1):
        for column in range(row + 1, size):
            vector[row] -= matrix[row, column] * vector[column]
        vector[row] /= matrix[row, row]
