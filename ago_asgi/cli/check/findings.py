"""What one step found. The steps' names and the statuses are in `--json`, so scripts depend on them."""

from collections.abc import AsyncIterator, Mapping, Sequence
from typing import Literal, NamedTuple

Status = Literal["ok", "warning", "failed", "unchecked"]


class Finding(NamedTuple):
    """The result of one step, and how to mend it if it did not pass."""

    step: str
    status: Status
    detail: str
    fix: str | None = None


class Check(NamedTuple):
    """A list of steps to try. `findings` ends early when a failure leaves nothing more to try.

    `features` is filled while the steps run, if the tenant says what it has switched on. A mount has none.
    """

    notice: str
    steps: Sequence[str]
    findings: AsyncIterator[Finding]
    features: Mapping[str, bool] | None = None

    async def run(self) -> AsyncIterator[Finding]:
        """Yield one finding for each step, even for those that could not be tried."""
        left = list(self.steps)
        async for finding in self.findings:
            left.remove(finding.step)
            yield finding
        for step in left:
            yield Finding(step, "unchecked", "Needs the steps above.")
