"""Builds the release library with all fields and its CTest programs, and prints the build folder."""

from taucheck.impl.build import build
from taucheck.spec.registry import BUILT_IN

print(build(BUILT_IN.fields(), ["all"]).directory)
