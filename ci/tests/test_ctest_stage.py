"""The gate's stage `ctest`."""

import pytest

from taucheck.diff import launch
from taucheck.evidence.record import Outcome
from taucheck.evidence.stage import Selection, Settings
from taucheck.gate import ctest


@pytest.mark.parametrize("backend", ["vpclmul", "pmull"])
def test_a_backend_that_the_cpu_lacks_is_not_run(monkeypatch, backend):
    monkeypatch.setattr(launch, "available", lambda _: False)
    jobs = ctest.jobs(Settings(Selection.named(["K-163"]), (backend,)))
    assert [(r.target, r.outcome) for job in jobs for r in job.run()] == [(backend, Outcome.NOT_RUN)]
