"""libbec's chains are the optimiser's."""

from pathlib import Path

import pytest

from taucheck.model.chains import header, library
from taucheck.model.chains.costs import table_bytes
from taucheck.spec.registry import BUILT_IN


def test_committed_header_is_what_the_optimiser_gives():
    committed = (Path(__file__).parents[2] / "impl/src/chains.h").read_text()
    assert committed == header.header(), f"run `{header.COMMAND}`"


@pytest.mark.parametrize("m", [field.m for field in (*BUILT_IN.fields(), *BUILT_IN.fields(toy=True))])
def test_each_field_has_a_chain_without_tables_and_one_within_the_memory_bound(m):
    assert not library.table_free_chain(m).tables
    assert 0 < len(library.table_chain(m).tables) * table_bytes(m, None) <= 170 * 1024
