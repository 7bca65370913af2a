"""The report says what the records say, and no more. Its pages are tried in Chromium."""

import json
import re
import shlex
import shutil
import tomllib
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

import pytest
from playwright.sync_api import expect, sync_playwright
from typer.testing import CliRunner

from taucheck.cli.main import application
from taucheck.constant_time.stage import CONTROL
from taucheck.evidence import files
from taucheck.evidence.provenance import Provenance
from taucheck.evidence.record import Evidence, Outcome
from taucheck.evidence.stage import Selection
from taucheck.evidence.standing import standing
from taucheck.gate import provenance
from taucheck.impl.source import source_directory
from taucheck.proofs.formulas.catalogue import CLAIMS, SAGE_ONLY
from taucheck.proofs.scalars.stage import BY_ARITHMETIC
from taucheck.report import description, lookup, matrix, output, prose, sage_source, site, terminal
from taucheck.report.description import Description
from taucheck.report.entries import Entries, Kind
from taucheck.report.marks import Mark, State
from taucheck.report.overview import Overview
from taucheck.spec.catalogue import find_operation
from taucheck.spec.errors import BadInput, Exit
from taucheck.spec.parameters import DATA
from taucheck.spec.registry import BUILT_IN

pytestmark = pytest.mark.xdist_group("report")

K163, B163 = "sect163k1", "sect163r2"
SELECTION = Selection.named([K163, B163])
NOW = provenance.source(None)
HOSTILE = (
    '<img src="x" onerror="alert(1)"></pre><script>alert(2)</script>{{ 7 * 7 }}[bold]\x1b[2J\u202e'
    + "f" * 300
)
WNAF = [f"point.mul/{form}" for form in find_operation("point.mul").variants["wnaf"].pairwise()]


def record(stage, subject, domain=K163, target="portable", outcome=None, **more):
    outcome = outcome or (Outcome.PROVED if stage == "prove" else Outcome.PASSED)
    return replace(Evidence(stage, subject, "it holds", "a method", outcome, domain, target, 7), **more)


def run(*records, date="2", **more):
    known = {"source": NOW, "compiler": "cc 99", "cpu": "Z80", "seed": 41, "command": "taucheck gate"}
    return files.Stored(Path("run.json.gz"), Provenance(date=date, **known | more), records)


def plan(memory, time):
    figures = {"bytes": memory, "cost in thousandths": time, "picoseconds": time + 9000}
    return record("chain", "m = 163", "", figures=figures)


def overview_of(*runs):
    return Overview(Entries(source_directory(), SELECTION, standing(runs, NOW)), None, NOW)


@pytest.fixture(scope="module")
def overview():
    coverage = {"lines": 12, "lines covered": 11, "branches": 4, "branches covered": 3}
    return overview_of(
        run(
            *(record("diff", "ecdh", curve) for curve in (K163, B163)),
            *(record("ct", "bec_ecdh", curve) for curve in (K163, B163)),
            *(record("diff", "scalar.add", curve) for curve in (K163, B163)),
            record("fuzz", "ecdh", seed=41),
            record("diff", "ecdh", target="openssl"),
            *(record("diff", form) for form in WNAF),
            *(record("diff", form, B163) for form in WNAF[1:]),
            record("prove", "bec_gf163_portable_mul", "gf163"),
            record("prove", "bec_gf163_portable_sqr", "gf163", "object:theirs.o"),
            record("prove", "bec_scalar_inv", target="", method=BY_ARITHMETIC),
            record("ct", "bec_fe_inv_eea_vartime", "gf163", claim=CONTROL),
            record(
                "diff", "point.neg", outcome=Outcome.FAILED, detail=HOSTILE, reproduce="taucheck replay f"
            ),
            record("diff", "point.neg", B163, f"cmd:{HOSTILE}", claim=HOSTILE, location=HOSTILE),
            record("diff", "point.add", outcome=Outcome.UNKNOWN),
            record("diff", "point.double"),
            record("diff", "point.double", outcome=Outcome.NOT_RUN, detail="known difference"),
            record("diff", "point.halve", "sect571r1", outcome=Outcome.FAILED),
            record(f"../../{HOSTILE}", HOSTILE),
            record("coverage", "bec_ecdh", "", "", figures=coverage),
            record("bench", "ecdh", figures={"picoseconds": 23_400_000}),
            record("bench", "ecdh", target=HOSTILE, figures={"picoseconds": 400_000_000}),
            *(plan(0, 900_000), plan(8192, 500_000), plan(90_000, 400_000)),
        ),
        run(record("prove", "bec_formula_lopez_dahab_add", "", "libbec"), scope={"curve": [K163, "gf163"]}),
        run(record("diff", "ecdsa.sign"), date="1", source=NOW | {"c": "other"}, command=HOSTILE),
    )


@pytest.mark.parametrize(
    ("name", "curve", "target", "mark", "state"),
    [
        ("ecdh", None, "portable", Mark.T, State.HELD),
        ("ecdh", None, "portable", Mark.C, State.HELD),
        ("ecdh", None, "portable", Mark.F, State.PARTLY),
        ("ecdh", B163, "portable", Mark.F, State.NOT_RUN),
        ("ecdh", None, "pclmul", Mark.T, State.NOT_RUN),
        ("ecdh", None, "openssl", Mark.T, State.PARTLY),
        ("bec_scalar_add", None, "portable", Mark.T, State.HELD),
        ("point.mul/wnaf", K163, "portable", Mark.T, State.HELD),
        ("point.mul/wnaf", B163, "portable", Mark.T, State.PARTLY),
        ("point.mul", K163, "portable", Mark.T, State.NOT_RUN),
        ("point.neg", None, "portable", Mark.T, State.FAILED),
        ("point.add", None, "portable", Mark.T, State.UNKNOWN),
        ("point.double", K163, "portable", Mark.T, State.PARTLY),
        ("point.halve", None, "portable", Mark.T, State.NOT_RUN),
        ("ecdsa.sign", K163, "portable", Mark.T, State.STALE),
        ("kernel/mul", K163, "portable", Mark.P, State.HELD),
        ("field.mul", K163, "portable", Mark.P, None),
        ("bec_fe_mul", K163, "portable", Mark.P, None),
        ("kernel/sqr", K163, "portable", Mark.P, State.NOT_RUN),
        ("bec_formula_lopez_dahab_add", K163, "libbec", Mark.P, State.HELD),
        ("bec_formula_lopez_dahab_add", B163, "libbec", Mark.P, State.NOT_RUN),
        ("ld.add/formula", K163, "libbec", Mark.P, None),
        ("bec_scalar_inv", K163, "libbec", Mark.M, State.HELD),
        ("bec_scalar_inv", K163, "libbec", Mark.P, None),
        ("bec_fe_inv_eea_vartime", K163, "portable", Mark.C, None),
    ],
)
def test_a_cell_claims_no_more_than_its_records(overview, name, curve, target, mark, state):
    entry = lookup.find(overview.entries, name)
    ((_, line),) = matrix.of_entries([entry], curve and BUILT_IN.find(curve)).lines
    assert line.get(target, {}).get(mark) is state


def test_the_verdict_is_green_only_for_all_that_a_gate_owes():
    empty = overview_of()
    assert empty.verdict[:2] == (State.NOT_RUN, "Not run: there is no evidence")
    assert {state for entry in empty.entries for state in entry.cells.values()} == {State.NOT_RUN}

    stages = {Mark.P: "prove", Mark.T: "diff", Mark.F: "fuzz", Mark.C: "ct"}
    whole = [record(stage, "whatever") for stage in ("params", "ctest", "evidence")] + [
        record(stages[mark], entry.formula if entry.formula and target == "sage" else form, domain, target)
        for entry in empty.entries
        for (mark, target, domain), forms in entry.owed.items()
        for form in forms or [entry.name]
        if target in ("sage", "libbec", "portable")
    ]
    state, _, notes = overview_of(run(*whole)).verdict
    assert (state, notes[0][:24]) == (State.HELD, "Backends not run: pclmul")
    assert overview_of(run(*whole[:-1])).verdict[0] is State.PARTLY
    assert overview_of(run(*whole, source=NOW | {"sage": "other"})).verdict[0] is State.STALE


def test_every_operation_and_claim_has_its_code(overview):
    entries = overview.entries
    for entry in entries.operations.values():
        about = Description(entry, entries)
        assert about.sage, entry.name
        assert any(f"{entry.code.name}(" in excerpt.text for excerpt in about.c), entry.name
    assert entries.formulas.keys() == CLAIMS.keys() - SAGE_ONLY
    header = (source_directory() / "include" / "bec.h").read_text()
    public = {entry.name for entry in entries if entry.kind is Kind.PUBLIC}
    assert public == set(re.findall(r"^BEC_API [^(;]*?(\w+)\(", header, re.MULTILINE))
    for section in (*description._COUNTS.values(), *description._EXCEPTIONS.values()):
        assert "<table>" in prose.section(section, ""), section


def test_the_counts_differ_from_the_papers_only_where_that_is_known():
    for row in tomllib.loads((DATA / "costs.toml").read_text())["printed"]:
        own = [c for c in sage_source.counts(row["formula"]) if c.reference.startswith(row["reference"])]
        assert {count.agrees for count in own} == {not row.get("differs")}, row


def test_an_entry_names_the_errata_of_its_paper_and_topic(overview):
    about = Description(lookup.find(overview.entries, "ld.neg/formula"), overview.entries)
    assert about.errata == ["spec/errata/fong-2003-formulas.md", "spec/errata/yu-xu-2021-formulas.md"]


def test_the_commands_are_ones_that_taucheck_takes(overview):
    def commands(name):
        return [
            row.command for row in Description(lookup.find(overview.entries, name), overview.entries).evidence
        ]

    assert "taucheck gate --stage fuzz --curve sect163k1 --target portable --seed 41" in commands("ecdh")
    assert commands("point.neg")[0] == "taucheck replay f"
    assert commands("lopez_dahab.add") == [
        "taucheck prove --no-cache --only formulas --curve sect163k1 --target portable"
    ]
    app = application()
    for command in (*commands("ecdh"), *commands("kernel/mul"), *commands("point.mul/wnaf")):
        assert CliRunner().invoke(app, [*shlex.split(command)[1:], "--help"]).exit_code == 0, command


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        (" Point.MUL ", "point.mul"),
        ("point.mul/wtnaf:w=5,s=2", "point.mul/wtnaf"),
        ("BEC_ECDH()", "bec_ecdh"),
        ("bec_gf163_pclmul_mul", "kernel/mul"),
        ("lopez_dahab.double", "bec_formula_lopez_dahab_double"),
        ("field.inv/itoh_tsujii", "field.inv/itoh-tsujii"),
        ("fe_inv_eea", "bec_fe_inv_eea_vartime"),
    ],
)
def test_a_name_is_found_as_people_type_it(overview, typed, name):
    assert lookup.find(overview.entries, typed).name == name


@pytest.mark.parametrize(
    ("typed", "hint"),
    [
        ("bec_ecdsa_verfy", "did you mean bec_ecdsa_verify"),
        ("Kim-Kim", "any of .*ld.add/kim_kim"),
        ("", "list operations"),
        ("z" * 100_000, "list operations"),
    ],
    ids=["slip", "ambiguous", "empty", "long"],
)
def test_a_near_miss_gets_suggestions(overview, typed, hint):
    with pytest.raises(BadInput, match=hint):
        lookup.find(overview.entries, typed)


def test_the_terminal_shows_outside_text_as_text(overview, capsys):
    terminal.explain(Description(lookup.find(overview.entries, "point.neg"), overview.entries))
    shown = capsys.readouterr().out
    assert "[bold]\\x1b[2J\\u202e" in shown
    assert not {"\x1b", "\u202e"} & set(shown)


def test_no_file_of_the_user_is_touched(tmp_path):
    output.write(tmp_path, {"index.html": "1", "op/old.html": "1"})
    mine = [tmp_path / "notes.html", tmp_path / "op" / "copy.html"]
    for path in mine:
        shutil.copy(tmp_path / "op" / "old.html", path)
    output.write(tmp_path, {"index.html": "2"})
    assert set(tmp_path.rglob("*.html")) == {tmp_path / "index.html", *mine}
    with pytest.raises(BadInput, match="is not from a report"):
        output.write(tmp_path, {"index.html": "3", "notes.html": "3"})
    assert (tmp_path / "index.html").read_text().endswith("2")


def test_from_a_check_to_its_entry_and_to_stale(taucheck, tmp_path):
    done = taucheck("diff", "--target", "sage", "--op", "field.sqr/spread", "--curve", "gf127")
    assert done.returncode == 0, done.stderr
    shown = taucheck("explain", "FIELD.SQR/spread", "--curve", "gf127").stdout
    assert "passed diff: agrees with the Sage definition" in shown
    assert "$ taucheck diff --op field.sqr/spread --curve gf127 --target sage" in shown
    assert "def sqr_spread(" in shown

    copy = Path(shutil.copytree(source_directory(), tmp_path / "copy"))
    (copy / "src" / "wipe.c").write_text("void bec_wipe(void) {\n    edited();\n}\n")
    failure = record("diff", "field.add", "gf127", outcome=Outcome.FAILED)
    (tmp_path / "e.json").write_text(json.dumps(files.document([failure], Exit.FINDING, None)))
    done = taucheck("report", "--out", "a site", "--impl", copy, "--curve", "gf127", "--json", "e.json")
    assert (done.returncode, done.stdout.splitlines()[0]) == (
        0,
        "Stale: no evidence is about the present source",
    )
    assert "1 failed" in done.stdout
    assert "edited" in (tmp_path / "a site" / "c" / "bec_wipe.html").read_text()


@pytest.fixture(scope="module")
def folder(overview, tmp_path_factory):
    out = tmp_path_factory.mktemp("a site")
    output.write(out, dict(site.pages(overview)))
    return out


def test_every_link_stays_in_the_site_and_leads_somewhere(folder):
    pages = {path: path.read_text() for path in folder.rglob("*.*")}
    links = {
        (path.parent, path.name * link.startswith("#") + link)
        for path, text in pages.items()
        for link in re.findall(r'(?:href|src)="([^"]*)"', text)
    }
    broken = []
    for parent, link in links:
        file, _, fragment = link.partition("#")
        text = pages.get((parent / file).resolve())
        if link != "data:," and (text is None or (fragment and f'id="{unquote(fragment)}"' not in text)):
            broken.append(f"{parent.name}: {link}")
    assert not broken


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("there is no chromium on the path")
    quiet = [
        "--disable-gpu",
        "--disable-quic",
        "--disable-background-networking",
        "--disable-component-update",
    ]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=quiet)


@pytest.fixture
def visit(browser, folder):
    """Opens a page from the disk. A request for anything else, an error or a dialog fails the test."""
    trouble, contexts = [], []

    def open_page(name, **options):
        contexts.append(browser.new_context(offline=True, **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(120_000)
        page.on("request", lambda r: r.url.startswith(folder.as_uri()) or trouble.append(r.url))
        page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        for event in ("console", "pageerror"):
            page.on(event, lambda message: trouble.append(str(message)))
        page.goto((folder / name).as_uri())
        return page

    expect.set_options(timeout=60_000)
    yield open_page
    for context in contexts:
        context.close()
    assert not trouble


def found(page, query):
    page.fill("#search input", query)
    return page.locator(".found :is(tbody tr, li):not([hidden]) a").all_text_contents()


def test_from_a_c_function_to_its_evidence(visit):
    page = visit("index.html", viewport={"width": 1400, "height": 900})
    assert re.search(r"Failed: a finding in 1 record.*cc 99.*Z80.*41", page.inner_text(".top"), re.DOTALL)
    assert found(page, "bec_gf163_pclmul_sqrt") == ["kernel/sqrt"]
    assert found(page, "failed portable") == ["point.neg", "bec_point_negate"]
    assert page.locator("[data-target=pclmul]:visible").count() == 0
    assert found(page, "nothing-like-it") == []
    assert {"ecdh", "bec_ecdh", "bec_ecdh_cofactor"} <= set(found(page, "BEC_ECDH"))
    page.keyboard.press("Enter")
    page.wait_for_url("**/bec_ecdh.html")
    text = page.inner_text("main")
    for part in ("The abscissa of dQ", "11 of 12 lines covered", "taucheck gate --stage ct", "refuses"):
        assert part in text
    sage, c = (part.bounding_box() for part in page.locator(".sources > div").all())
    assert sage["y"] == c["y"]
    assert sage["x"] + sage["width"] <= c["x"]

    page.fill("header input", "ecdsa.sign k163")
    page.keyboard.press("Enter")
    expect(page.locator("output")).to_contain_text("Enter opens K-163")
    page.press("#search input", "Enter")
    page.wait_for_url("**/sect163k1.html?*")
    expect(page.locator(".found tbody tr:visible").first).to_contain_text("ecdsa.sign")


def test_without_javascript_stale_is_told_from_held_by_text(visit):
    page = visit("index.html", java_script_enabled=False)
    expect(page.locator("#search")).to_be_hidden()
    page.click(".tabs >> text=K-163")
    marks = {name: page.locator(f"tr:has(a:text-is('{name}')) td").nth(1) for name in ("ecdh", "ecdsa.sign")}
    expect(marks["ecdh"]).to_have_text("TFC")
    expect(marks["ecdsa.sign"]).to_have_text("~––")
    page.click("a:text-is('ecdsa.sign')")
    expect(page.locator(".records .pill")).to_have_text("stale (was: passed)")
    assert page.locator("main :not(.legend *).held").count() == 0


def test_outside_text_stays_text_and_nothing_scrolls_sideways(visit, folder):
    page = visit("index.html", viewport={"width": 360, "height": 700}, color_scheme="dark")
    hostile = ["index.html", "findings.html", "runs.html", "measurements.html", "op/point.neg.html"]
    hostile += [str(path.relative_to(folder)) for path in folder.glob("stage/*img*")]
    for name in (*hostile, "errata.html", "docs/soundness.html", "c/bec_formula_lopez_dahab_add.html"):
        page.goto((folder / name).as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, name
        assert page.locator("img, script:not([src])").count() == 0
        text = page.text_content("main")
        assert ("<script>alert(2)</script>{{ 7 * 7 }}[bold]\\x1b[2J\\u202e" in text) == (name in hostile), (
            name
        )
