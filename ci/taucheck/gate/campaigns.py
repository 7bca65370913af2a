"""A fuzzing campaign as records. Each finding is kept at once, since a campaign is often killed."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from taucheck.diff.findings import replay_command
from taucheck.evidence.record import Evidence, Outcome
from taucheck.fuzz.campaign import Campaign
from taucheck.fuzz.stage import STAGE
from taucheck.fuzz.supervisor import Result
from taucheck.gate import provenance

_CLAIM = "no sanitizer report, and no difference among the answers compared"


class Keeper:
    def __init__(self, campaign: Campaign, outsiders: Sequence[str], ops: Sequence[str]) -> None:
        self._run = provenance.begin(campaign.settings, STAGE, timed=True, op=ops)
        self._outsiders = outsiders
        method = f"libFuzzer campaign, against {campaign.against}"
        # Which operations an outside target answered is not known, so it gets one record for them all.
        self._whole = Evidence(
            STAGE, " ".join(["campaign", *ops]), _CLAIM, method, Outcome.PASSED, seed=campaign.settings.seed
        )
        self._failed: dict[Path, Evidence] = {}

    def _record(self, request: str, target: str) -> Evidence:
        if target in self._outsiders:
            return replace(self._whole, target=target)
        subject, domain = request.split()[:2]
        return replace(self._whole, subject=subject, domain=domain, target=target)

    def findings(self, result: Result) -> None:
        for path in result.findings.keys() - self._failed.keys():
            finding = result.findings[path]
            record = self._failed[path] = self._record(finding.request, finding.target)
            failure = replace(record, outcome=Outcome.FAILED, detail=finding.describe())
            self._run.keep([replace(failure, reproduce=replay_command(path))])

    def end(self, result: Result) -> None:
        self.findings(result)
        progress, failed = result.progress, set(self._failed.values())
        counts = {("", name): progress.answers[name] for name in self._outsiders} or progress.runs
        records = {self._record(*lane): count for lane, count in counts.items() if count}
        self._run.keep([replace(r, count=count) for r, count in records.items() if r not in failed])
