"""Gaussian DCA in coordinates that tell unlike amino acids further apart than like ones."""

from phylocore.compute.work import SERIAL, Work
from phylocore.dca.counts import count_profile
from phylocore.dca.methods.gaussian import fit_covariance
from phylocore.dca.methods.on_tree import covariance_on_tree
from phylocore.dca.options import FitOptions
from phylocore.dca.scores import average_product_corrected, frobenius_norms
from phylocore.domain.arrays import Floats, Ints
from phylocore.domain.training import WeightedSequences
from phylocore.domain.tree import Tree
from phylocore.predict.substitution import similarity_basis


def rank_by_similarity(
    data: WeightedSequences, tree: Tree, chain: Ints, work: Work = SERIAL
) -> Floats:
    """(L, L) scores of a protein on its clock tree.

    The couplings stay in the changed coordinates, where only their norms mean anything.
    """
    covariance, basis = covariance_on_tree(data, tree, work.part(0, 0.3)), similarity_basis()
    for rows in covariance.reshape(data.length, len(basis), -1):
        rows[:] = ((basis @ rows).reshape(-1, len(basis)) @ basis).reshape(rows.shape)
    model = fit_covariance(covariance, count_profile(data), FitOptions(), work.part(0.3, 1))
    return average_product_corrected(frobenius_norms(model), chain)
