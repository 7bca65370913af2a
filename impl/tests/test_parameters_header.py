"""The committed header is what the data and the chain optimiser give."""

from taucheck.chains import library
from taucheck.chains.costs import table_bytes
from taucheck.impl import parameters
from taucheck.impl.source import source_directory


def test_the_committed_header_is_current():
    committed = (source_directory() / parameters.FILE).read_text()
    assert committed == parameters.committed_header(), f"run `{parameters.COMMAND}`"


def test_each_field_has_a_chain_without_tables_and_one_within_the_memory_bound():
    for m in {domain.field.m for domain in parameters.committed()}:
        assert not library.table_free_chain(m).tables
        assert 0 < len(library.table_chain(m).tables) * table_bytes(m, None) <= 170 * 1024
