import inspect
from pathlib import Path

import numpy as np
import pytest

import phylocore
from phylocore.analysis.request import CHOICES
from phylocore.analysis.settings import Settings
from phylocore.domain.choices import declared
from phylocore.domain.errors import InputError
from phylocore.family.inputs import Inputs, ReadOptions


def test_load_lists_every_choice_with_its_type_default_and_help():
    parameters = inspect.signature(phylocore.load).parameters
    assert set(parameters) == {*declared(Inputs, ReadOptions, Settings), "threads"}
    assert (parameters["identity"].annotation, parameters["identity"].default) == (float, 0.8)
    assert parameters["tree"].annotation == str | Path | None
    assert parameters["tree"].kind is inspect.Parameter.KEYWORD_ONLY
    assert CHOICES["mu"].about.help in phylocore.load.__doc__


def test_equal_values_of_other_types_give_the_same_settings():
    loose = Settings(regularisation=2, seed=np.int64(3), separation=4.0, apc=np.False_)
    assert repr(loose) == repr(Settings(regularisation=2.0, seed=3, separation=4, apc=False))


@pytest.mark.parametrize(
    "choice",
    [{"apc": "no"}, {"seed": 1.5}, {"mu": "1"}, {"query": 3}, {"max_column_gaps": 70}, {"sed": 1}],
    ids=str,
)
def test_a_wrong_keyword_is_refused_by_its_name(choice):
    with pytest.raises(InputError, match=next(iter(choice))):
        phylocore.load("never read", **choice)
