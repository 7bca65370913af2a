"""Builds the release library with all fields and its CTest programs, and prints the build folder."""

from taucheck.impl.build import build
from taucheck.spec.parameters import fields

print(build(fields(), ["all"]).directory)
