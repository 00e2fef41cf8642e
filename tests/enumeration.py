"""Exact statistics of tiny Potts models, by listing every sequence."""

from itertools import combinations, product

import numpy as np

from phylocore.domain.alphabet import Alphabet
from phylocore.domain.potts import PottsModel
from phylocore.domain.training import Frequencies


def random_model(length, q, *, strength=0.5, links=None, seed=0):
    """Gaussian fields, and Gaussian couplings on `links` (by default every pair)."""
    rng = np.random.default_rng(seed)
    pairs = list(combinations(range(length), 2))
    couplings = rng.normal(0, strength, (len(pairs), q, q)).astype(np.float32)
    couplings[[links is not None and pair not in links for pair in pairs]] = 0
    fields = rng.normal(0, 0.4, (length, q))
    return PottsModel(Alphabet.of("ABCDEFGHIJKLMNOPQRSTU"[:q]), fields, couplings)


def distribution(model):
    """Every sequence, in lexical order, and its probability."""
    length, q = model.fields.shape
    codes = np.array(list(product(range(q), repeat=length)), np.uint8)
    exponent = sum(model.fields[i, codes[:, i]] for i in range(length))
    for block, (i, j) in zip(model.couplings, combinations(range(length), 2), strict=True):
        exponent = exponent + block[codes[:, i], codes[:, j]]
    return codes, np.exp(exponent) / np.exp(exponent).sum()


def counted(alphabet, codes, weights=None, *, size=None):
    """The frequencies of weighted rows."""
    weights = np.ones(len(codes)) if weights is None else weights
    hot = np.eye(alphabet.size)[codes]
    weighted = hot * (weights / weights.sum())[:, None, None]
    pairs = [weighted[:, i].T @ hot[:, j] for i, j in combinations(range(codes.shape[1]), 2)]
    size = size or float(weights.sum())
    return Frequencies(alphabet, size, weighted.sum(axis=0), np.array(pairs, np.float32))


def exact_frequencies(model, *, size=1e8):
    return counted(model.alphabet, *distribution(model), size=size)
