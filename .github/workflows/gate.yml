# Runs ci/test. The gate's JUnit file, its findings and the audit report are kept whatever the verdict.
name: gate

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  gate:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        # Each class of processor: all that the runner has, no VPCLMULQDQ, and no carry-less multiplication.
        hidden: ["", vpclmulqdq, pclmulqdq]
    env:
      TAUCHECK_HIDE_CPU: ${{ matrix.hidden }}
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false

      - name: Install the debug symbols that valgrind needs
        run: sudo apt-get update -q && sudo apt-get install -qy libc6-dbg

      - name: Cache the toolchains
        uses: actions/cache@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
        with:
          path: ~/.cache/taucheck/toolchains
          key: toolchains-${{ runner.arch }}-${{ hashFiles('impl/taucheck/impl/toolchain.toml') }}

      # Each proof is stored under a hash of its code, claim and prover, so an old cache is safe.
      - name: Cache the proofs
        uses: actions/cache@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
        with:
          path: ~/.cache/taucheck/proofs
          key: proofs-${{ hashFiles('proofs/taucheck/**') }}-${{ github.sha }}
          restore-keys: proofs-${{ hashFiles('proofs/taucheck/**') }}-

      - name: Run the linters, the gate and the tests
        run: ci/test

      - name: Write the report
        if: ${{ !cancelled() }}
        run: ./taucheck report --out .taucheck/report

      - name: Keep the JUnit file and the report
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@b7c566a772e6b6bfb58ed0dc250532a479d7789f # v6.0.0
        with:
          name: gate${{ matrix.hidden && format('-without-{0}', matrix.hidden) }}
          path: |
            .taucheck/gate.xml
            .taucheck/report/
          include-hidden-files: true
          if-no-files-found: error

      - name: Keep the findings
        if: ${{ failure() }}
        uses: actions/upload-artifact@b7c566a772e6b6bfb58ed0dc250532a479d7789f # v6.0.0
        with:
          name: findings${{ matrix.hidden && format('-without-{0}', matrix.hidden) }}
          path: .taucheck/findings/
          include-hidden-files: true
          if-no-files-found: ignore
