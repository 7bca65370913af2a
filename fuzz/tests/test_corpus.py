"""The stored form of a corpus."""

import pytest

from taucheck.fuzz import corpus
from taucheck.spec.errors import BadInput
from taucheck.spec.protocol import Request

HEADER = "# taucheck corpus, version 1"
SQUARE = "field.sqr gf127 " + "3".zfill(32)
LATER = "field.cube gf127 3"


@pytest.fixture
def store(tmp_path):
    store = corpus.Store(tmp_path)
    store.folder.mkdir()
    return store


def test_a_file_as_people_save_it_means_the_same(store):
    store.file.write_bytes(f"\ufeff{HEADER}\r\n\r\n# a note\r\n  FIELD.SQR  GF127 0x3 \r\n".encode())
    assert store.lines() == [SQUARE]


def test_folding_keeps_what_this_release_cannot_read(store):
    store.file.write_text(f"{HEADER}\n{LATER}\n")
    corpus.unpack([SQUARE], store.live / "0")
    store.fold()
    assert store.file.read_text().splitlines() == [HEADER, LATER, SQUARE]
    assert not store.live.exists()
    assert store.fold(redundant=[SQUARE]) == [LATER]


def test_an_entry_cut_short_by_a_kill_is_left_out(store):
    folder = corpus.unpack([SQUARE], store.live / "0")
    (folder / corpus.name(SQUARE)).write_text(SQUARE[:-1])
    assert store.lines() == []


@pytest.mark.parametrize(
    ("text", "cause"), [("", "not a corpus"), (SQUARE, "not a corpus"), (HEADER + "7", "not in version 1")]
)
def test_another_format_is_refused_and_left_alone(store, text, cause):
    store.file.write_text(text)
    with pytest.raises(BadInput, match=cause):
        store.fold()
    assert store.file.read_text() == text


def test_the_seeds_are_requests_that_apply():
    assert corpus.seeds()
    assert all(Request.parse(line).applies() for line in corpus.seeds())
