"""What the search box looks through. Lunr indexes it in the browser."""

import json
import re
from collections.abc import Iterator, Mapping
from importlib import metadata
from pathlib import Path
from typing import Any

from taucheck.report import matrix, prose
from taucheck.report.description import Description
from taucheck.report.entries import Entry, Kind
from taucheck.report.marks import PROBLEMS, State
from taucheck.report.overview import Overview
from taucheck.spec.parameters import Curve

_WEIGHTS = {Kind.PUBLIC: 4, Kind.OPERATION: 3, Kind.KERNEL: 3, Kind.VARIANT: 1.5, Kind.FORMULA: 1.5}
_ALSO_CALLED = {
    r"(point|affine)[._]mul": "scalar multiplication point multiplication",
    r"mulgen": "fixed base generator",
    r"(field\.|element_|fe_|kernel/)mul": "field multiplication product",
    r"sqr(?!t)": "squaring",
    r"reduce": "reduction",
    r"sqrt": "square root",
    r"[._/]inv": "inversion inverse",
    r"[._/]div($|/)": "division",
    r"[._/]add": "addition",
    r"[._/]neg": "negation",
    r"halftrace": "half-trace",
    r"^ld\.": "López–Dahab",
    r"ladder|^xz\.": "Montgomery ladder",
    r"ecdh": "key agreement Diffie–Hellman",
    r"sign|verify": "signature",
}


def library() -> str:
    """Lunr, as the package MkDocs ships it, with its licence at the top."""
    path = metadata.distribution("mkdocs").locate_file("mkdocs/contrib/search/templates/search/lunr.js")
    return Path(str(path)).read_text(encoding="utf-8")


def _entries(
    overview: Overview, about: Mapping[Entry, Description], address: Mapping[Entry, str]
) -> Iterator[dict[str, Any]]:
    for entry in overview.entries:
        own = about[entry]
        states = {state.value for state in entry.cells.values() if state in (*PROBLEMS, State.STALE)}
        yield {
            "name": entry.name,
            "kind": entry.kind.value,
            "summary": own.summary[:200],
            "also": " ".join(
                words for pattern, words in _ALSO_CALLED.items() if re.search(pattern, entry.name)
            ),
            "text": " ".join([entry.formula, *own.references, *sorted(states)]),
            "url": address[entry],
            "weight": _WEIGHTS.get(entry.kind, 1),
            "on": sorted({name for cell in entry.cells for name in (cell.target, cell.domain)}),
        }


def documents(overview: Overview, about: Mapping[Entry, Description], address: Mapping[Entry, str]) -> str:
    """A script, since a page that is opened as a file may not fetch one."""
    found = list(_entries(overview, about, address))
    places = sorted({name for document in found for name in document["on"]})
    sets: dict[tuple[str, ...], int] = {}
    for document in found:
        document["on"] = sets.setdefault(tuple(document["on"]), len(sets))
    for file in (*prose.pages(), *prose.errata()):
        page = {"name": prose.title(file), "kind": "page", "summary": file, "url": prose.address(file)}
        found.append(page | {"text": " ".join(prose.headings(file)), "weight": 1})
    domains = [
        {
            "name": matrix.title(domain),
            "kind": "curve" if isinstance(domain, Curve) else "field",
            "summary": f"{domain.name}, over GF(2^{domain.field.m})",
            "url": matrix.address(domain),
            "names": [matrix.title(domain), domain.name, domain.field.name],
        }
        for domain in overview.domains
    ]
    index = {"documents": found, "sets": list(sets), "places": places, "domains": domains}
    return f"const SEARCH = {json.dumps(index, separators=(',', ':'))};\n"
