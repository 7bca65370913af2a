# Whoever submits the project to OSS-Fuzz puts the repository's address and their own in the first three lines.
homepage: https://example.org/taucheck
main_repo: https://example.org/taucheck.git
primary_contact: maintainer@example.org
language: c
base_os_version: ubuntu-24-04
fuzzing_engines: [libfuzzer]
sanitizers: [address, undefined]
architectures: [x86_64]
