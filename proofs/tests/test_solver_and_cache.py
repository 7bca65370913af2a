from dataclasses import replace

import pytest
import z3

from taucheck.evidence.record import Evidence, Outcome
from taucheck.evidence.stage import Settings
from taucheck.proofs.cache import cached
from taucheck.proofs.solver import Solver

x, y = z3.BitVecs("x y", 64)


def test_a_false_claim_gives_its_counterexample():
    answer = Solver().prove("false", x != 5)
    assert (answer.outcome, answer.value(x)) == (Outcome.FAILED, 5)


def test_a_time_out_is_unknown():
    hard = x * y == (x & y) * (x | y) + (x & ~y) * (~x & y)
    answer = Solver(seconds=0.05).prove("hard", hard, logic="QF_BV")
    assert answer.outcome == Outcome.UNKNOWN
    assert "gave up" in answer.reason


@pytest.mark.parametrize(("bound", "expected"), [(4, z3.unsat), (2, z3.sat)])
def test_an_exported_obligation_has_the_same_answer(tmp_path, bound, expected):
    Solver(export=tmp_path).prove("../a/b c", z3.ULT(x, bound), [z3.ULT(x, 3)], logic="QF_BV")
    other = z3.Solver()
    other.from_file(str(tmp_path / "a_b_c.smt2"))
    assert other.check() == expected


@pytest.fixture
def runs(tmp_path, monkeypatch):
    """How many of the given calls reach the prover."""
    monkeypatch.setenv("TAUCHECK_CACHE", str(tmp_path))

    def count(*calls, outcome=Outcome.PROVED):
        record, seen = Evidence("prove", "f", "claim", "method", outcome), []
        for settings, inputs in calls:
            assert cached(settings, inputs, lambda: seen.append(1) or [record]) == [record]
        return len(seen)

    return count


def test_only_the_same_inputs_hit(runs):
    s = Settings()
    assert runs((s, ["ab", "c"]), (s, ["ab", "c"]), (s, ["a", "bc"])) == 2


@pytest.mark.parametrize("outcome", [Outcome.FAILED, Outcome.UNKNOWN])
def test_only_successes_are_kept(runs, outcome):
    assert runs((Settings(), ["a"]), (Settings(), ["a"]), outcome=outcome) == 2


def test_no_cache_and_export_prove_again(runs, tmp_path):
    s = Settings()
    assert runs((s, ["a"]), (replace(s, cache=False), ["a"]), (replace(s, smtlib=tmp_path), ["a"])) == 3


def test_a_damaged_entry_is_proved_again(runs, tmp_path):
    runs((Settings(), ["a"]))
    (entry,) = (tmp_path / "proofs").iterdir()
    entry.write_text("[1")
    assert runs((Settings(), ["a"])) == 1
