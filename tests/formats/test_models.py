from io import BytesIO

import numpy as np
import pytest

from phylocore.domain.alphabet import RNA
from phylocore.domain.errors import InputError, LimitError
from phylocore.domain.numbering import Numbering
from phylocore.domain.potts import PottsModel
from phylocore.domain.training import Frequencies, independent_pairs
from phylocore.formats import limits
from phylocore.formats.models import ModelFile, read_model, write_adabmdca, write_npz, write_plmc

RANDOM = np.random.default_rng(0)
MODEL = PottsModel(RNA, RANDOM.normal(size=(3, 5)), RANDOM.normal(size=(3, 5, 5)).astype("f4"))
SITES, COLUMNS = np.full((3, 5), 0.2), np.array([1, 2, 3])
WRITERS = {
    "npz": lambda stream: write_npz(stream, ModelFile(MODEL, COLUMNS, SITES)),
    "adabmdca": lambda stream: write_adabmdca(stream, MODEL),
    "plmc": lambda stream: write_plmc(
        stream,
        MODEL,
        Numbering(COLUMNS, COLUMNS, "ACG", np.zeros(3, int), COLUMNS),
        Frequencies(RNA, 9.0, SITES, independent_pairs(SITES)),
    ),
}


@pytest.mark.parametrize("kind", WRITERS)
def test_models_are_read_back_and_damaged_ones_are_refused(source, kind):
    WRITERS[kind](stream := BytesIO())
    file = read_model(source(stream.getvalue()))
    assert (file.model.alphabet, file.columns.tolist()) == (RNA, [1, 2, 3])
    assert np.allclose(file.model.fields, MODEL.fields)
    assert np.allclose(file.model.couplings, MODEL.couplings)
    with pytest.raises(InputError, match="cannot be read"):
        read_model(source(stream.getvalue()[:300]))


def test_an_npz_that_expands_past_the_limit_is_refused(source, monkeypatch):
    monkeypatch.setattr(limits, "BYTES", limits.Limit(10_000, "bytes", ""))
    np.savez_compressed(stream := BytesIO(), couplings=np.zeros(100_000))
    with pytest.raises(LimitError):
        read_model(source(stream.getvalue()))
