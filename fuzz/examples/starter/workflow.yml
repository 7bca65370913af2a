# Set the repository variable TAUCHECK_SOURCE to taucheck's git URL at a commit: git+URL@COMMIT.
name: taucheck

on:
  push:
  pull_request:

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false

      - name: Install taucheck, and the debug symbols that valgrind needs
        env:
          SOURCE: ${{ vars.TAUCHECK_SOURCE }}
        run: |
          sudo apt-get update -q && sudo apt-get install -qy libc6-dbg
          pipx install "$SOURCE"

      - name: Cache the toolchains
        uses: actions/cache@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
        with:
          path: ~/.cache/taucheck/toolchains
          key: toolchains-${{ runner.arch }}-${{ vars.TAUCHECK_SOURCE }}

      - name: Run the gate
        run: taucheck/gate --junit .taucheck/gate.xml

      - name: Keep the JUnit file, the findings and the evidence
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@b7c566a772e6b6bfb58ed0dc250532a479d7789f # v6.0.0
        with:
          name: taucheck
          path: .taucheck/
          include-hidden-files: true
