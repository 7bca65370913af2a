"""A user's own curves: TOML, or EC parameters in PEM or DER. Stored results carry them as the same TOML."""

import re
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from taucheck.spec import polynomials, validation
from taucheck.spec.errors import BadInput, quoted
from taucheck.spec.parameters import Curve, Domain, Field
from taucheck.spec.registry import BUILT_IN, Registry

VERSION = 1
MAX_BYTES = 1 << 20
MAX_CURVES = 100
MAX_NAME = 64

_NUMBERS = ("a", "b", "gx", "gy", "n")
_KEYS = ("name", "oid", "basis", "exponents", *_NUMBERS, "h")
_TRINOMIAL, _PENTANOMIAL = "1.2.840.10045.1.2.3.2", "1.2.840.10045.1.2.3.3"  # asn1crypto misnames them
_NORMAL_BASIS = "the field has a normal basis, and only polynomial bases are supported"
_PRIME_FIELD = "it is a curve over a prime field, not a binary one"


def _number(key: str, value: object) -> int:
    if type(value) is int and value >= 0:
        return value
    if isinstance(value, str):
        digits = re.sub(r"[\s:_]", "", value).lower().removeprefix("0x")
        if re.fullmatch("[0-9a-f]+", digits):
            return int(digits, 16)
    raise BadInput(f"`{key}` must be a natural number, or a string of hexadecimal digits")


def _field(exponents: object) -> Field:
    if not isinstance(exponents, list | tuple) or not all(type(e) is int for e in exponents):
        raise BadInput("`exponents` must be a list of integers, such as [283, 12, 7, 5, 0]")
    if any(abs(e) > polynomials.LARGEST_DEGREE for e in exponents):
        raise BadInput(f"the polynomial has a degree above the limit of {polynomials.LARGEST_DEGREE}")
    return BUILT_IN.field_of(polynomials.parse_field(",".join(map(str, exponents))).exponents)


def _name(name: object) -> str:
    if not isinstance(name, str) or not re.fullmatch(
        rf"[A-Za-z0-9][\w.+-]{{0,{MAX_NAME - 1}}}", name, re.ASCII
    ):
        raise BadInput(
            f"a name has at most {MAX_NAME} letters, digits and ._+-, and starts with a letter or digit"
        )
    return name


_fault = lru_cache(maxsize=MAX_CURVES)(validation.fault)


def curve_of(row: Mapping[str, Any]) -> Curve:
    """The validated curve of one `[[curve]]` table: the built-in one, if it has a built-in name."""
    if row.get("basis", "polynomial") != "polynomial":
        raise BadInput(_NORMAL_BASIS)
    if "p" in row:
        raise BadInput(_PRIME_FIELD)
    for key in row:
        if key not in _KEYS:
            raise BadInput(f"there is no key {quoted(key)}; the keys are {', '.join(_KEYS)}")
    for key in ("name", "exponents", *_NUMBERS):
        if key not in row:
            raise BadInput(f"`{key}` is missing")
    name, field, oid = _name(row["name"]), _field(row["exponents"]), row.get("oid")
    if oid is not None and not (isinstance(oid, str) and re.fullmatch(r"[0-2](\.[0-9]{1,18}){1,19}", oid)):
        raise BadInput("`oid` must be a string of numbers and dots, such as 1.3.132.0.16")
    a, b, gx, gy, n = (_number(key, row[key]) for key in _NUMBERS)
    h = _number("h", row["h"]) if "h" in row else validation.only_cofactor(field.m, n)
    if h is None:
        raise BadInput("the cofactor h is missing, and n is too small to settle it")
    curve = Curve(name, field, a, b, gx, gy, n, h, oid=oid)
    twin = next((c for c in BUILT_IN.domains if isinstance(c, Curve) and c.numbers == curve.numbers), None)
    if not twin and (fault := _fault(curve)):
        raise BadInput(fault)
    if known := BUILT_IN.get(name):
        if not isinstance(known, Curve) or known.numbers != curve.numbers:
            raise BadInput(
                f"{quoted(name)} is a built-in name, and is given other values here; choose another"
            )
        return known
    # DSTU 4145 lets each user choose G under one OID. As a name, a built-in OID keeps its meaning.
    return replace(
        curve, oid=None if BUILT_IN.get(oid or "") else oid, composite=bool(twin and twin.composite)
    )


def _toml(text: str) -> list[Curve]:
    try:
        document = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"it is neither TOML, PEM nor DER: {error}") from None
    if document.pop("version", None) != VERSION:
        raise BadInput(f"it must begin with `version = {VERSION}`")
    rows = document.pop("curve", None)
    if document or not rows or not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
        raise BadInput("it must hold `version`, one or more [[curve]] tables, and nothing else")
    if len(rows) > MAX_CURVES:
        raise BadInput(f"it has {len(rows)} curves, and the limit is {MAX_CURVES}")
    curves = []
    for number, row in enumerate(rows, 1):
        try:
            curves.append(curve_of(row))
        except BadInput as error:
            label = quoted(row["name"]) if isinstance(row.get("name"), str) else number
            raise BadInput(f"curve {label}: {error}") from None
    return curves


def _base_point(field: Field, a: int, b: int, octets: bytes) -> tuple[int, int]:
    form, size = octets[:1], field.bytes
    x = int.from_bytes(octets[1 : 1 + size])
    if form in (b"\4", b"\6", b"\7") and len(octets) == 1 + 2 * size:
        return x, int.from_bytes(octets[1 + size :])
    if form not in (b"\2", b"\3") or len(octets) != 1 + size:
        raise BadInput("G has a bad prefix or length")
    F = validation.Arithmetic(field)
    if not x or (x | a | b) >> field.m or F.trace(c := F.quadratic(a, b, x)):
        return x, 0  # validation names the cause
    return x, F.mul(x, F.solve(c) & ~1 | octets[0] & 1)


def _specified(parameters: Any) -> dict[str, Any]:
    """X9.62's SpecifiedECDomain."""
    if parameters["field_id"]["field_type"].native != "characteristic_two_field":
        raise BadInput(_PRIME_FIELD)
    description = parameters["field_id"]["parameters"]
    basis, taps = description["basis"].dotted, description["parameters"].native
    if basis not in (_TRINOMIAL, _PENTANOMIAL):
        raise BadInput(_NORMAL_BASIS)
    middle = [taps] if basis == _TRINOMIAL else list(taps.values())[::-1]
    field = _field([description["m"].native, *middle, 0])
    a, b = (int.from_bytes(parameters["curve"][key].native) for key in "ab")
    gx, gy = _base_point(field, a, b, parameters["base"].native)
    row = {"exponents": field.exponents, "a": a, "b": b, "gx": gx, "gy": gy, "n": parameters["order"].native}
    return row | ({"h": h} if (h := parameters["cofactor"].native) else {})


def _named(identifier: Any) -> dict[str, Any]:
    if isinstance(curve := BUILT_IN.get(identifier.dotted), Curve):
        return {"exponents": curve.field.exponents} | {key: getattr(curve, key) for key in (*_NUMBERS, "h")}
    if identifier.native.startswith(("secp", "prime", "brainpool")):
        raise BadInput(f"{identifier.native}: {_PRIME_FIELD}")
    if identifier.native.startswith("c2onb"):
        raise BadInput(f"{identifier.native}: {_NORMAL_BASIS}")
    raise BadInput(f"the OID {quoted(identifier.dotted)} names no known binary curve in polynomial basis")


def _ec_parameters(data: bytes, name: str) -> Curve:
    from asn1crypto import keys, pem

    try:
        if pem.detect(data):
            blocks = (der for label, _, der in pem.unarmor(data, multiple=True) if label == "EC PARAMETERS")
            if not (data := next(blocks, b"")):
                raise BadInput("it has no block of EC PARAMETERS, as `openssl ecparam` writes")
        choice = keys.ECDomainParameters.load(data, strict=True)
        row = _named(choice.chosen) if choice.name == "named" else _specified(choice.chosen)
    except (ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError) as error:
        raise BadInput(f"its EC parameters are malformed: {str(error).splitlines()[0][:200]}") from None
    return curve_of(row | {"name": name})


def read(path: Path) -> list[Curve]:
    """A curve in PEM or DER is named after the file's stem."""
    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1).removeprefix(b"\xef\xbb\xbf")
    try:
        if len(data) > MAX_BYTES:
            raise BadInput(f"it is longer than {MAX_BYTES} bytes")
        if data[:1] in (b"\x30", b"\x06") or re.search(rb"^-----BEGIN ", data, re.MULTILINE):
            stem = re.sub(r"[^\w.+-]", "_", path.stem, flags=re.ASCII).lstrip("._+-")[:MAX_NAME]
            return [_ec_parameters(data, stem or "curve")]
        return _toml(data.decode(errors="replace"))
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from None


def load(paths: Sequence[Path]) -> Registry:
    """What is built in, and the curves of these files, which join the default ones."""
    if not paths:
        return BUILT_IN
    return replace(BUILT_IN, files=tuple(paths)).including(*(curve for path in paths for curve in read(path)))


def dumps(domains: Iterable[Domain]) -> str:
    """A parameter file with those that their names alone do not give; empty if there are none."""
    tables = []
    for curve in dict.fromkeys(domains):
        if isinstance(curve, Curve) and BUILT_IN.get(curve.name) != curve:
            lines = [f'name = "{curve.name}"', f"exponents = {list(curve.field.exponents)}"]
            lines += [f'{key} = "{getattr(curve, key):x}"' for key in (*_NUMBERS, "h")]
            if curve.oid:
                lines.append(f'oid = "{curve.oid}"')
            tables.append("\n".join(["[[curve]]", *lines, ""]))
    return "\n".join([f"version = {VERSION}", *tables]) if tables else ""


def loads(text: str, registry: Registry = BUILT_IN) -> Registry:
    """The registry with the curves that `dumps` wrote."""
    return registry.including(*_toml(text)) if text else registry
