"""What one step found. The steps' names and the statuses are in `--json`, so scripts depend on them."""

from collections.abc import AsyncIterator, Sequence
from typing import Literal, NamedTuple

Status = Literal["ok", "warning", "failed", "unchecked"]


class Finding(NamedTuple):
    step: str
    status: Status
    detail: str
    fix: str | None = None


class Check(NamedTuple):
    """`findings` ends early when a failure leaves nothing more to try."""

    notice: str
    steps: Sequence[str]
    findings: AsyncIterator[Finding]

    async def run(self) -> AsyncIterator[Finding]:
        """One finding for each step, so that nothing is passed over in silence."""
        left = list(self.steps)
        async for finding in self.findings:
            left.remove(finding.step)
            yield finding
        for step in left:
            yield Finding(step, "unchecked", "Needs the steps above.")
