"""Runs clang-tidy on all the C that CMake compiles, with a backend's source once for one field."""

import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from taucheck.fuzz.builds import SOURCES
from taucheck.impl.build import Flavour, build
from taucheck.spec.registry import BUILT_IN

ROOT = Path(__file__).resolve().parent.parent


def main() -> int:
    flavour = Flavour("tidy", clang=True, extra=(SOURCES,))
    configured = build([BUILT_IN.find("gf283").field], ["build.ninja"], flavour=flavour)
    commands = {
        c["file"]: c for c in json.loads((configured.directory / "compile_commands.json").read_text())
    }
    # The NEON backend needs no C library, so clang reads it without a cross compiler's headers.
    impl = configured.source
    neon = str(impl / "simd/pmull.c")
    flags = [
        "--target=aarch64-linux-gnu",
        "-march=armv8-a+crypto",
        "-ffreestanding",
        "-std=c11",
        *("-DBEC_FIELD=gf283", "-DBACKEND=pmull", "-DLANES=1"),
    ]
    flags += [f"-I{impl / 'include'}", f"-I{impl / 'src'}", f"-I{configured.directory / 'generated'}"]
    commands.setdefault(neon, {"directory": str(impl), "file": neon, "arguments": ["clang", *flags, neon]})
    with tempfile.TemporaryDirectory() as database:
        Path(database, "compile_commands.json").write_text(json.dumps(list(commands.values())))

        def tidy(file: str) -> bool:
            command = ["clang-tidy", "--quiet", f"--config-file={ROOT / '.clang-tidy'}", "-p", database, file]
            command += [
                "--extra-arg=-Wno-unused-command-line-argument"
            ]  # the fuzzer's, without its sanitizer
            done = subprocess.run(command, capture_output=True, text=True)
            print(done.stdout + (done.stderr if done.returncode else ""), end="")
            return not done.returncode

        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            results = list(pool.map(tidy, commands))
    print(f"clang-tidy: {sum(results)} of {len(results)} files are clean")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
