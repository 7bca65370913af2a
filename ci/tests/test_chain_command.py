"""`taucheck chain`, as a user runs it."""

import json
import subprocess
import sys

import pytest

from taucheck.cli.main import main

BASE = "--m 283 --mul 59 --sqr 30"
TABLES = f"{BASE} --table 4=260,270,300 --table 8=130,140,160,200"


@pytest.fixture
def chain(monkeypatch, capsys, tmp_path):
    """Runs the command in an empty folder; gives its status, output, errors and JSON."""
    monkeypatch.chdir(tmp_path)

    def run(options, *more):
        file = tmp_path / "out.json"
        file.unlink(missing_ok=True)
        monkeypatch.setattr(sys, "argv", ["taucheck", "chain", "--json", file.name, *options.split(), *more])
        with pytest.raises(SystemExit) as end:
            main()
        return end.value.code, *capsys.readouterr(), json.loads(file.read_text()) if file.exists() else None

    return run


def test_table_free_by_default(chain):
    status, out, _, result = chain(BASE)
    assert (status, result["optimal"], result["tables"]) == (0, True, [])
    assert (len(result["steps"]), result["cost"]) == (11, 11 * 59 + 281 * 30)
    assert result["steps"][-1] == {"a": 282, "b": 136, "table": False}
    assert result["inversion_time"] == result["cost"] + 30
    assert "cost 9079" in out


def test_costs_are_exact_however_typed(chain):
    assert chain("--curve k-283 --mul 0.59 --sqr", " +3E-1 ")[3]["cost"] == 90.79


def test_smallest_and_largest_degree(chain):
    assert chain("--m 2 --mul 1 --sqr 1")[3]["steps"] == []
    assert len(chain("--m 2048 --mul 1 --sqr 1")[3]["steps"]) == 15


def test_memory_is_bounded_or_paid_for(chain):
    free = chain(TABLES)[3]
    assert (free["block"], free["memory"]) == (8, 1080 * 1024)
    bounded = chain(TABLES, "--max-memory", "100 KiB")[3]
    assert (bounded["block"], len(bounded["tables"])) == (4, 2)
    assert len(chain(f"{TABLES} --max-tables 1")[3]["tables"]) == 1
    assert chain(f"{TABLES} --max-memory 0")[3]["tables"] == chain(f"{TABLES} --model TF")[3]["tables"] == []
    paid = chain(f"{TABLES} --memory-cost 2")[3]
    assert 0 < paid["memory"] < free["memory"]
    assert paid["cost"] == pytest.approx(paid["time"] + 2 * paid["memory"] / 1024)


def test_frontier_as_table_and_plot(chain, tmp_path):
    status, out, _, result = chain(f"{TABLES} --plot frontier.svg")
    memory, time = ([point[key] for point in result["frontier"]] for key in ("memory", "time"))
    assert (status, memory[0], time[-1]) == (0, 0, chain(TABLES)[3]["cost"])
    assert (memory, time) == (sorted(set(memory)), sorted(set(time), reverse=True))
    assert out.count(" KiB") == len(memory) > 4
    assert "B = 8" in (tmp_path / "frontier.svg").read_text()


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        *((f"--m {m} --mul 1 --sqr 1", "from 2 to 2048") for m in ("2049", "1", "-5", "x", "9" * 5000)),
        *((f"--m 283 --mul {c} --sqr 1", "--mul must be positive") for c in ("0", "-1", "0.0e5")),
        *((f"--m 283 --mul 1 --sqr {c}", "decimal number") for c in ("x", "nan", "inf", "1/0", "1e99999999")),
        ("--m 283 --mul 1e400 --sqr 1", "to 1e12"),
        ("--m 283 --mul 1", "--sqr"),
        ("--mul 1 --sqr 1", "one degree"),
        (f"{BASE} --curve gf127", "one degree"),
        (f"{BASE} --table 8=0", "positive"),
        (f"{BASE} --table 8=5,,6", "decimal number"),
        (f"{BASE} --table 17=5", "block size"),
        (f"{BASE} --table 8=5,4", "must not fall"),
        (f"{BASE} --table 5 --table 8=6", "twice"),
        (f"{BASE} --memory-cost -1", "positive"),
        (f"{BASE} --max-memory lots", "a size"),
        (f"{BASE} --time-limit 0", "positive"),
        (f"{BASE} --word-bits 7", "power of 2"),
        (f"{BASE} --model vt", "--table"),
        (f"{BASE} --block 8", "--measure"),
        (f"{BASE} --measure", "takes the place"),
        ("--m 100 --measure", "libbec has no field"),
        ("--m 127 --measure --target sage", "backend"),
        (f"{BASE} --plot x.txt", ".svg"),
        (f"{BASE} --plot /dev/null/x.svg", "cannot write"),
    ],
    ids=lambda value: value[:50],
)
def test_refusal_is_one_line_with_the_reason(chain, options, reason):
    status, out, err, result = chain(options)
    assert (status, out, result, err.count("\n")) == (2, "", None, 1)
    assert reason in err


@pytest.mark.parametrize("options", ["--m 2048 --mul 1 --sqr 1", TABLES, f"{TABLES} --frontier"])
def test_time_limit_gives_the_best_chain_unproved(chain, options):
    status, out, err, result = chain(f"{options} --time-limit 1e-9")
    assert (status, result["optimal"], result["steps"][-1]["a"]) == (3, False, result["m"] - 1)
    assert "NOT PROVED OPTIMAL" in out
    assert "--time-limit" in err


def test_search_does_not_load_sage():
    code = "import sys, taucheck.cli.commands.chain; sys.exit('sage' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_measured_costs_give_chains_that_invert(chain):
    """The timing program refuses a chain whose result is not the inverse, so this checks its tables too."""
    status, _, _, result = chain("--m 163 --measure --frontier --block 6 --block matrix")
    assert status == 0
    assert set(result["costs"]["table"]) == {"6", "matrix"}
    assert all(point["measured_ns"] > 0 for point in result["frontier"])
