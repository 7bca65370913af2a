"""From a name as people type it to its entry."""

import difflib
import re
from collections import defaultdict

from taucheck.impl.index import KERNEL
from taucheck.report.entries import KERNEL_SYMBOL, Entries, Entry
from taucheck.spec.errors import BadInput, quoted

MAX_NAME = 200
SUGGESTIONS = 6


def _key(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def find(entries: Entries, text: str) -> Entry:
    """Case and punctuation do not count, nor `bec_` and `_vartime`, unless they tell two entries apart."""
    name = text.strip().strip("`'\"").partition(":")[0].strip()
    name = KERNEL_SYMBOL.sub(KERNEL + r"\1", name.lower()) if name.lower().startswith("bec_gf") else name
    names = {key: min(forms, key=lambda form: len(form.name)) for key, forms in entries.formulas.items()}
    names |= {entry.name: entry for entry in reversed(list(entries))}
    spelled = names | {f"{entry.name}()": entry for entry in entries.functions.values()}
    for attempt in (name, name.lower()):
        if attempt in spelled:
            return spelled[attempt]

    loose: dict[str, dict[Entry, None]] = defaultdict(dict)
    for own, entry in spelled.items():
        loose[_key(own)][entry] = None
    short: dict[str, dict[Entry, None]] = defaultdict(dict)
    for entry in entries:
        brief = entry.name.removeprefix("bec_").removeprefix(KERNEL).removesuffix("_vartime")
        brief = brief.partition("@")[0]
        for own in (
            brief,
            f"bec_{brief}",
            f"{brief}_vartime",
            entry.name.partition("@")[0].rpartition("/")[2],
        ):
            short[_key(own)][entry] = None
    key = _key(name[:MAX_NAME])
    found = list(loose.get(key) or short.get(key) or ())
    if len(found) == 1:
        return found[0]
    if found:
        raise BadInput(f"{quoted(text)} may be any of {', '.join(entry.name for entry in found)}")

    known = {_key(own): own for own in names}
    containing = sorted((own for own in known if key and key in own), key=len)
    near = dict.fromkeys([*difflib.get_close_matches(key, known, SUGGESTIONS // 2, 0.7), *containing])
    hint = f"did you mean {', '.join([known[own] for own in near][:SUGGESTIONS])}?"
    hint = hint if near else "`taucheck list operations` names the operations"
    raise BadInput(f"no operation, variant, C function, kernel or formula is {quoted(text)}; {hint}")
