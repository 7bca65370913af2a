"""The report says what the records say, and no more. Its pages are tried in Chromium."""

import html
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
from taucheck.evidence.record import About, Evidence, Outcome
from taucheck.evidence.stage import Selection
from taucheck.gate import provenance, views
from taucheck.impl.fingerprints import fingerprints
from taucheck.impl.source import source_directory
from taucheck.proofs.formulas.catalogue import CLAIMS, SAGE_ONLY
from taucheck.proofs.scalars.stage import BY_ARITHMETIC
from taucheck.report import description, lookup, matrix, output, prose, sage_source, site, terminal
from taucheck.report.assurance import Level
from taucheck.report.changes import Changes
from taucheck.report.description import Description
from taucheck.report.entries import Kind
from taucheck.report.marks import Mark, State
from taucheck.report.overview import Overview
from taucheck.spec import resources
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
    return replace(Evidence(stage, subject, "it holds", "a method", outcome, domain, target, 70), **more)


def run(*records, date="2", **more):
    known = {"source": NOW, "compiler": "cc 99", "cpu": "Z80", "seed": 41, "commit": "abc123"}
    known["command"] = "taucheck gate --dir /home/ann/kept"
    return files.Stored(
        Path("/home/ann/kept/evidence/run.json.gz"), Provenance(date=date, **known | more), records
    )


def plan(memory, time):
    figures = {"bytes": memory, "cost in thousandths": time, "picoseconds": time + 9000}
    return record("chain", "m = 163", "", figures=figures)


def overview_of(*runs):
    return Overview.of(runs, SELECTION, None)


def whole(subject, *uses, curves=(K163, B163), **more):
    return [record("prove", subject, c, method="whole function", uses=list(uses), **more) for c in curves]


def of(overview, name):
    return Description(lookup.find(overview.entries, name), overview.entries)


@pytest.fixture(scope="module")
def overview():
    coverage = {"lines": 12, "lines covered": 11, "branches": 4, "branches covered": 3}
    return overview_of(
        run(
            *(record("diff", "ecdh", curve) for curve in (K163, B163)),
            *(record("ct", "bec_ecdh", curve) for curve in (K163, B163)),
            *(record("diff", "scalar.add", curve) for curve in (K163, B163)),
            record("fuzz", "ecdh", seed=41),
            record("fuzz", "point.mul", count=4),
            record("diff", "point.mul", target="vpclmul", emulated=True),
            record("evidence", "diff", about=About.BOOKKEEPING),
            record("prove", "product.lambda_add", "", "sage", about=About.MODEL),
            *whole("bec_point_mul", "tau_loop"),
            *whole("tau_loop", "add_step_a0", claim="the sums of the digits' entries"),
            record("prove", "bec_mw_add", target="", reproduce="taucheck prove --impl=/home/ann/my/impl"),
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
        ("point.mul", K163, "portable", Mark.F, State.THIN),
        ("point.mul", K163, "vpclmul", Mark.T, State.EMULATED),
        ("lambda_add", K163, "sage", Mark.M, State.HELD),
        ("lambda_add", K163, "sage", Mark.P, None),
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

    stages = {Mark.P: "prove", Mark.M: "prove", Mark.T: "diff", Mark.F: "fuzz", Mark.C: "ct"}
    all_ = [record(stage, "whatever") for stage in ("params", "ctest", "evidence")] + [
        record(stages[mark], entry.formula if entry.formula and target == "sage" else form, domain, target)
        for entry in empty.entries
        for (mark, target, domain), forms in entry.owed.items()
        for form in forms or [entry.name]
        if target in ("sage", "libbec", "portable")
    ]
    state, _, notes = overview_of(run(*all_)).verdict
    assert (state, notes[0][:24]) == (State.HELD, "Backends not run: pclmul")
    assert overview_of(run(*all_[:-1])).verdict[0] is State.PARTLY
    assert overview_of(run(*all_, source=NOW | {"sage": "other"})).verdict[0] is State.STALE


def test_the_headline_counts_as_the_gate_does():
    records = [
        record("diff", "ecdh"),
        record("prove", "bec_mw_add"),
        record("prove", "group law", about=About.MODEL),
        record("evidence", "diff", about=About.BOOKKEEPING),
    ]
    headline = overview_of(run(*records)).verdict[1]
    assert (
        headline.partition(": ")[2]
        == views.totals(records).plain
        == "1 proved, 1 passed; of models: 1 proved"
    )
    assert overview_of(run(records[-1])).verdict[0] is State.NOT_RUN


KERNEL = record("prove", "bec_gf163_portable_mul", "gf163")
TOP, STEP = whole("bec_ecdh", "add_step_a0"), whole("add_step_a0", "kernel/mul")


@pytest.mark.parametrize(
    ("records", "level", "note"),
    [
        ([*TOP, *STEP, KERNEL], Level.WHOLE, ""),
        ([*TOP, *STEP], Level.PARTS, "its proof assumes kernel/mul"),
        ([*TOP, STEP[0], KERNEL], Level.PARTS, "its proof assumes add_step_a0"),
        ([*TOP, *STEP, replace(KERNEL, outcome=Outcome.UNKNOWN)], Level.PARTS, "assumes kernel/mul"),
        ([*TOP, *whole("add_step_a0", about=About.MODEL)], Level.PARTS, "assumes add_step_a0"),
        (whole("bec_ecdh", "no_such_function"), Level.PARTS, "assumes no_such_function"),
        ([TOP[0], *STEP, KERNEL], Level.PARTS, "whole only on K-163 (portable)"),
        ([*TOP, *STEP, KERNEL, record("diff", "ecdh", target="pclmul")], Level.PARTS, "B-163 (portable)"),
        ([*STEP, KERNEL, record("diff", "ecdh")], Level.TESTED, "tested"),
        ([*TOP, *STEP, KERNEL, record("diff", "ecdh", outcome=Outcome.FAILED)], Level.FAILED, ""),
        (whole("bec_ecdh", outcome=Outcome.UNKNOWN), Level.UNKNOWN, ""),
        ([*STEP, KERNEL], Level.NOT_RUN, ""),
    ],
)
def test_a_function_is_proved_whole_only_with_all_that_its_proof_relies_on(records, level, note):
    found = overview_of(run(*records))
    assurance = found.proofs.of(found.entries.functions["bec_ecdh"])
    assert assurance.level is level
    assert note in "; ".join(assurance.notes)


def test_a_public_function_without_an_operation_is_tested_by_what_calls_it():
    found = overview_of(run(record("diff", "point.decode"), record("ctest", "test-misuse")))
    levels = {e.name: found.proofs.of(e) for e in found.entries if e.kind is Kind.PUBLIC}
    assert "tested: in part" in levels["bec_point_decode"].notes
    assert levels["bec_status_message"].notes == ["called by test-misuse"]
    assert [
        e.name for e in found.entries if e.name in levels and not (e.answers or e.reached_by or e.programs)
    ] == []


def test_the_tree_of_a_multiplication_reaches_its_loop_and_the_kernels(overview):
    steps = overview.proofs.tree(overview.entries.functions["bec_point_mul"]).below
    for step in steps:
        steps += step.below
    names = {step.entry.name for step in steps}
    assert names >= {"bec_tau_recode", "tau_loop", "ladder_step", "xs_add_mixed_a0", "kernel/mul"}
    assert not [name for name in names if "variants/" in name]
    assert {step.entry.name for step in steps if step.relied_on} == {"tau_loop", "add_step_a0"}
    assert of(overview, "tau_loop").sage[0].text.startswith("def tau_loop(")
    for name in ("point.mul", "bec_point_mul"):
        assert any(own.text.startswith("def affine_mul(") for own in of(overview, name).sage), name


def test_a_kernel_shows_the_arithmetic_of_each_backend(overview):
    arithmetic = of(overview, "kernel/mul").arithmetic
    portable, simd = (
        "".join(own.text for own in arithmetic[f"impl/{name}"]) for name in ("portable", "simd")
    )
    assert "void fe_reduce(" in portable
    assert "void FE(_reduce)(" in simd


def test_static_functions_of_one_name_stay_apart(overview):
    for entry in overview.entries.functions.values():
        files = {own.file.name for own in entry.function.definitions if own.static}
        assert len(files) <= 1 or entry.kind is Kind.KERNEL, entry.name
    theirs = overview.entries.functions["reduce@variants/x86/karat_rec.c"]
    found = overview_of(run(record("prove", "reduce", location=theirs.function.definitions[0].place))).entries
    assert [entry.name for entry in found if entry.facts] == [theirs.name]
    assert "reduce@src/tau.c" in found.functions["bec_tau_recode"].function.calls


def test_evidence_of_another_library_describes_that_library():
    theirs = [record("diff", "ecdh", target="cmd:theirs"), record("prove", "gf_mul", "gf163", "object:t.a")]
    pages = dict(site.pages(overview_of(run(*theirs))))
    first = re.sub(r"<[^>]*>", "", pages["index.html"])
    assert "Evidence for cmd:theirs, object:t.a" in first
    assert "All held" not in first
    assert ("gf_mul" in first, "bec_" in first) == (True, False)
    assert [name for name in pages if name.startswith(("c/", "op/"))] == ["op/ecdh.html"]


def test_what_changed_between_two_folders(taucheck, planted, tmp_path):
    def keep(folder, impl, *records):
        made = Provenance(
            provenance.source(impl), date=folder, impl=str(impl or ""), functions=fingerprints(impl)
        )
        files.keep(tmp_path / folder, records, made)

    keep("1", None, record("diff", "ecdh"), record("prove", "bec_mw_add"), record("ct", "bec_ecdh"))
    with planted("src/field.c", "(F, c, a, &inverse);\n}", "(F, c, b, &inverse);\n}\n/* No code. */") as impl:
        failed = record("prove", "bec_mw_add", outcome=Outcome.FAILED)
        keep("2", impl, record("diff", "ecdh"), failed, record("fuzz", "ecdh"))
    changes = Changes.between(tmp_path / "1", files.load(tmp_path / "2"))
    assert changes.code == [("changed", "src/field.c", "bec_fe_div")]
    assert [claim.record.stage for claim in (*changes.lost, *changes.gained)] == ["ct", "prove", "fuzz"]
    with pytest.raises(BadInput, match="has no evidence"):
        Changes.between(tmp_path / "3", files.load(tmp_path / "2"))

    done = taucheck("report", "--out", "site", "--dir", "2", "--since", "1", "--curve", "K-163")
    assert "changed: impl/src/field.c: bec_fe_div" in done.stdout, done.stderr
    assert ">bec_element_div</a>" in (tmp_path / "site" / "changes.html").read_text()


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
    terminal.explain(Description(lookup.find(overview.entries, "point.neg"), overview.entries), overview)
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
    assert "passed (model) diff: agrees with the Sage definition" in shown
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
        for link in re.findall(r'(?:href|src)="(?!https:)([^"]*)"', text)
        if path.suffix == ".html"
    }
    broken = []
    for parent, link in links:
        file, _, fragment = link.partition("#")
        text = pages.get((parent / file).resolve())
        if link != "data:," and (text is None or (fragment and f'id="{unquote(fragment)}"' not in text)):
            broken.append(f"{parent.name}: {link}")
    assert not broken


@pytest.mark.parametrize(
    "fault",
    [
        r"<a(?![^>]*href=)[ >]",
        r"<h2>Contract</h2>\s*<dl>\s*</dl>",
        "/home/ann",
        re.escape(str(Path(__file__).parents[2])),
    ],
    ids=["a stripped link", "an empty contract", "a path in the evidence", "a path of this machine"],
)
def test_no_page_has(folder, fault):
    assert [path.name for path in folder.rglob("*.html") if re.search(fault, path.read_text())] == []


def test_every_excerpt_is_at_the_place_that_it_names(folder):
    figure = r'<figcaption>([^<]*):(\d+)</figcaption><pre><span data-n="\d+">(.*)'
    shown = {found for path in folder.rglob("*.html") for found in re.findall(figure, path.read_text())}
    lines = {file: resources.path(file).read_text().splitlines() for file in {file for file, *_ in shown}}
    assert len(shown) > 1000
    for file, line, text in shown:
        assert html.unescape(re.sub(r"<[^>]*>", "", text)) in lines[file][int(line) - 1].expandtabs(4), (
            file,
            line,
        )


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


@pytest.mark.parametrize(
    ("typed", "wanted"),
    [
        ("Lopez-Dahab", "ld.add"),
        ("lópez dahab double", "bec_formula_lopez_dahab_double"),
        ("scalar multiplication", "bec_point_mul"),
        ("gf163", "K-163"),
        ("K-163 reduction pclmul", "kernel/reduce"),
        ("bec_gf163_pclmul_sqrt", "kernel/sqrt"),
        ("ecdsa verfy", "bec_ecdsa_verify"),
        ("failed", "point.neg"),
    ],
)
def test_search_finds_what_people_type(visit, typed, wanted):
    page = visit("op/ecdh.html")
    page.fill("#search input", typed)
    expect(page.locator("#search output")).to_contain_text("found")
    assert wanted in page.locator("#search a b").all_text_contents()


def test_from_the_first_screen_down_a_proof_by_keyboard(visit):
    page = visit("index.html", viewport={"width": 1400, "height": 900})
    assert re.search(r"Failed: a finding in 1 record.*abc123.*cc 99.*Z80", page.inner_text(".top"), re.DOTALL)
    assert page.locator(".functions").evaluate("list => list.getBoundingClientRect().bottom") < 900
    for name, level in (
        ("point_mul", "proved in parts"),
        ("ecdh", "tested only"),
        ("point_negate", "failed"),
    ):
        expect(page.locator(f".functions li:has(a:text-is('bec_{name}')) .pill")).to_have_text(level)
    looks = "pill => getComputedStyle(pill).color + getComputedStyle(pill).outlineStyle"
    pills = [
        page.locator(f".stages .{style}").first for style in ("held", "model", "emulated", "thin", "not_run")
    ]
    assert len({pill.evaluate(looks) for pill in pills}) == len(pills)

    page.keyboard.type("/kernel/mu")
    expect(page.locator("#search input")).to_have_value("kernel/mu")
    page.fill("#search input", "nothing-like-it-at-all")
    expect(page.locator("#search output")).to_have_text("None found")
    page.fill("#search input", "BEC_POINT_MUL")
    page.keyboard.press("Enter")
    page.wait_for_url("**/bec_point_mul.html")
    step = page.locator("#step-tau_loop")
    step.locator("summary").press("Enter")
    expect(step).to_contain_text("the sums of the digits' entries")
    sage, c = (part.bounding_box() for part in step.locator(".sources > div").all())
    assert sage["y"] == c["y"]
    assert sage["x"] + sage["width"] <= c["x"]

    page.keyboard.type("/bec_ecdh")
    expect(page.locator("#search a b").first).to_have_text("bec_ecdh")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    page.wait_for_url("**/bec_ecdh.html")
    text = page.inner_text("main")
    for part in ("The abscissa of dQ", "11 of 12 lines covered", "taucheck gate --stage ct", "refuses"):
        assert part in text


def test_without_javascript_stale_is_told_from_held_by_text(visit):
    page = visit("matrix.html", java_script_enabled=False)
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
    hostile = [
        "index.html",
        "matrix.html",
        "findings.html",
        "runs.html",
        "measurements.html",
        "op/point.neg.html",
    ]
    hostile += [str(path.relative_to(folder)) for path in folder.glob("stage/*img*")]
    for name in (
        *hostile,
        "errata.html",
        "c/bec_point_mul.html",
        "docs/soundness.html",
        "c/bec_formula_lopez_dahab_add.html",
    ):
        page.goto((folder / name).as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, name
        assert page.locator("img, script:not([src])").count() == 0
        text = page.text_content("main")
        assert ("<script>alert(2)</script>{{ 7 * 7 }}[bold]\\x1b[2J\\u202e" in text) == (name in hostile), (
            name
        )
