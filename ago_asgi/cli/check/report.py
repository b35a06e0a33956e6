"""Print findings: for a person as they come, or as one JSON object at the end."""

import json
import os
import shutil
import sys
import textwrap
from collections import Counter
from collections.abc import Iterator, Mapping

from .features import WIDGET_OPTIONS
from .findings import Check, Finding

# Each status as it is printed, and its ANSI colour.
_LABELS = {"ok": ("ok", 32), "warning": ("warn", 33), "failed": ("FAIL", 31), "unchecked": ("skip", 2)}
_TOTALS = {"failed": "failed", "warning": "with a warning", "ok": "passed", "unchecked": "not checked"}
_MARGIN = " " * 21


async def report(check: Check, *, as_json: bool) -> bool:
    """Run the check, and return whether nothing failed."""
    print(_wrapped(check.notice), end="\n\n", file=sys.stderr if as_json else sys.stdout, flush=True)
    findings = []
    async for finding in check.run():
        findings.append(finding)
        if not as_json:
            print(_formatted(finding), flush=True)
    counts = Counter[str](finding.status for finding in findings)
    if as_json:
        steps = [finding._asdict() for finding in findings]
        print(json.dumps({"ok": not counts["failed"], "steps": steps, "features": check.features or None}, indent=2))
    else:
        if check.features is not None:
            print("", *map(_wrapped, _feature_lines(check.features)), sep="\n")
        totals = [f"{counts[status]} {words}" for status, words in _TOTALS.items() if counts[status]]
        print(f"\n{', '.join(totals)}.")
    return not counts["failed"]


def _feature_lines(features: Mapping[str, bool]) -> Iterator[str]:
    if not features:
        yield "Which features are switched on at AGO is not known, because its settings could not be read."
        return
    on = [name for name, is_on in features.items() if is_on]
    off = [name for name in features if name not in on]
    yield f"Switched on at AGO: {', '.join(on) or 'nothing'}."
    yield f"Switched off at AGO: {', '.join(off) or 'nothing'}."
    if options := [WIDGET_OPTIONS[name] for name in on if name in WIDGET_OPTIONS]:
        yield f"To use all that is on, give the widget {', '.join(options)}."


def _formatted(finding: Finding) -> str:
    label, colour = _LABELS[finding.status]
    label = label.ljust(4)
    if sys.stdout.isatty() and not os.environ.get("NO_COLOR"):
        label = f"\x1b[{colour}m{label}\x1b[0m"
    text = f"  {label}  {finding.step:<13}{_wrapped(finding.detail, _MARGIN).lstrip()}"
    return f"{text}\n{_wrapped(f'Fix: {finding.fix}', _MARGIN)}" if finding.fix else text


def _wrapped(text: str, margin: str = "") -> str:
    width = min(max(shutil.get_terminal_size((100, 0)).columns, 60), 110)
    return textwrap.fill(
        text, width, initial_indent=margin, subsequent_indent=margin, break_long_words=False, break_on_hyphens=False
    )
