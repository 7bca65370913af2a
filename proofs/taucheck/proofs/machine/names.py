"""C++ and Rust symbols by the names that people write."""

import re
import shutil
from collections.abc import Iterable

from taucheck.runtime import children
from taucheck.spec.errors import CouldNotCheck

_DEMANGLERS = ("c++filt", "llvm-cxxfilt")
_SECONDS = 60
_NOISE = re.compile(
    r"::h[0-9a-f]{16}\b|\[[0-9a-f]+\]|\[abi:\w+\]|\(anonymous namespace\)::| ?\(?\.llvm\.\d+\)?"
)
"""Rust's hashes, ABI tags, and the like."""


def _demangled(symbols: list[str]) -> list[str]:
    program = next(filter(None, map(shutil.which, _DEMANGLERS)), None)
    if program is None:
        raise CouldNotCheck("a C++ or Rust name needs c++filt, of binutils; or give the name as nm shows it")
    stems = (re.sub(r"\.llvm\.\d+$", "", symbol) for symbol in symbols)
    return children.output([program], input="\n".join(stems) + "\n", timeout=_SECONDS).splitlines()


def _squeezed(text: str) -> str:
    return re.sub(r"(?<!\w) | (?!\w)", "", " ".join(text.split()))


def _spellings(text: str) -> set[str]:
    """In full; without the parameters; without the template's; and `<T as Trait>::f` as `T::f`."""
    found = {text, text.removesuffix(" const"), re.sub(r"^<(.*) as .*>(::\w+)$", r"\1\2", text)}
    found |= {re.sub(r"\(.*\)( const)?$", "", each) for each in found}
    found |= {re.sub(r"(::)?<.*>$", "", each) for each in found}
    return set(map(_squeezed, found))


def matching(name: str, symbols: Iterable[str]) -> dict[str, str]:
    """The mangled symbols that `name` can mean, each with its full name. Namespaces may be left out."""
    wanted = _squeezed(name)
    last = re.findall(r"\w+", re.sub(r"(::)?<[^:]*>$", "", wanted.partition("(")[0]))[-1:]
    suspects = sorted({s for s in symbols if last and s.startswith(("_Z", "_R")) and last[0] in s})
    suspects = [symbol for symbol in suspects if re.fullmatch(r"[\w.$]+", symbol)]
    texts = (_NOISE.sub("", text) for text in (_demangled(suspects) if suspects else ()))
    spelt = {symbol: (text, _spellings(text)) for symbol, text in zip(suspects, texts, strict=False)}
    exact = {symbol: text for symbol, (text, spellings) in spelt.items() if wanted in spellings}
    return exact or {
        symbol: text
        for symbol, (text, spellings) in spelt.items()
        if any(each.endswith((f"::{wanted}", f" {wanted}")) and each[0] != "<" for each in spellings)
    }
