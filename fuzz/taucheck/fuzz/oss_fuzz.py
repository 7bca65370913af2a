"""For `fuzz/oss-fuzz/build.sh`: the plan, the seed corpus and the options of each field's fuzz target."""

import sys
import zipfile
from pathlib import Path

from taucheck.diff.scope import Scope
from taucheck.evidence.stage import Selection
from taucheck.fuzz import corpus
from taucheck.fuzz.plan import MAX_INPUT, Mode, Plan
from taucheck.spec.backends import NATIVE_BACKENDS
from taucheck.spec.errors import BadInput
from taucheck.spec.parameters import Field

SEED_CASES = 4
"""For each operation. The mutator brings in the other boundary cases, and the variants."""


def export(field: Field, selection: Selection, work: Path, out: Path) -> None:
    questions = [pair for pair in Scope().questions(selection, outside=False) if pair[1].field == field]
    plan = Plan(questions, NATIVE_BACKENDS, Scope(), 0, thorough=True)
    (work / f"{field.name}.plan").write_text(plan.text(Mode.NO_JUDGE, timed=True, judge=0, shared=0))
    heads = {form.head for form in plan.forms}
    lines = {line for line in corpus.seeds() if corpus.head(line) in heads}
    lines |= {f"{q.forms[0].head} {case}".rstrip() for q in plan.questions for case in q.cases[:SEED_CASES]}
    name = f"bec_{field.name}_fuzzer"
    with zipfile.ZipFile(out / f"{name}_seed_corpus.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for line in sorted(lines):
            archive.writestr(corpus.name(line), line)
    (out / f"{name}.options").write_text(f"[libfuzzer]\nmax_len = {MAX_INPUT}\n")


def main(work: str, out: str, *curves: str) -> None:
    """Prints the degrees of the fields, as a list for CMake."""
    try:
        selection = Selection.named(curves)
        if other := set(selection.domains) - set(Selection().domains):
            raise BadInput(f"{min(domain.name for domain in other)} is not in libbec's default build")
    except BadInput as error:
        print(f"build.sh: {error}", file=sys.stderr)
        sys.exit(error.status)
    for field in selection.fields:
        export(field, selection, Path(work), Path(out))
    print(";".join(str(field.m) for field in selection.fields))


if __name__ == "__main__":
    main(*sys.argv[1:])
