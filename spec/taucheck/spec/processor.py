"""What this processor can do, in the words of `/proc/cpuinfo`, less what `$TAUCHECK_HIDE_CPU` hides."""

import os
import platform
import re
from functools import cache
from pathlib import Path

from taucheck.spec.errors import BadInput, quoted

HIDE = "TAUCHECK_HIDE_CPU"
ARCHITECTURE = platform.machine()

_NEEDED_BY = {
    "sse2": "ssse3 aes pclmulqdq gfni sha_ni",
    "ssse3": "sse4_1",
    "sse4_1": "sse4_2",
    "sse4_2": "avx",
    "xsave": "avx",
    "avx": "avx2 fma f16c",
    "avx2": "avx512f avx_vnni vaes vpclmulqdq",
    "aes": "vaes",
    "pclmulqdq": "vpclmulqdq",
    "avx512f": "avx512bw avx512cd avx512dq avx512ifma avx512vl avx512_bf16 avx512_vnni avx512_vpopcntdq",
    "avx512bw": "avx512vbmi avx512_bitalg avx512_fp16 avx512_vbmi2",
    "asimd": "pmull sha3 sve",
}
"""No processor has one of the flags on the right without the one on the left."""
_INDEPENDENT = "abm adx bmi1 bmi2 movbe popcnt"


@cache
def _present() -> frozenset[str]:
    listed = re.search(r"^(?:flags|Features)\s*:(.*)", Path("/proc/cpuinfo").read_text("latin-1"), re.M)
    return frozenset(listed[1].split() if listed else ())


def _with_dependants(flag: str) -> set[str]:
    return {flag}.union(*map(_with_dependants, _NEEDED_BY.get(flag, "").split()))


def hidden() -> frozenset[str]:
    """The flags that the user hides, and all that depend on them."""
    named = os.environ.get(HIDE, "").lower().replace(",", " ").split()
    known = _present().union(_INDEPENDENT.split(), *map(_with_dependants, _NEEDED_BY))
    for flag in named:
        if flag not in known:
            raise BadInput(
                f"{HIDE} names {quoted(flag)}; it takes flags of /proc/cpuinfo, as in pclmulqdq,avx2"
            )
    return frozenset[str]().union(*map(_with_dependants, named))


def flags() -> frozenset[str]:
    """Whatever decides if an instruction may run here asks this."""
    return _present() - hidden()
