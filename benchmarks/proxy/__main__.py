"""Run the chosen measures in alternating rounds, and report."""

import argparse
import asyncio
import gc
import json
import sys
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

import uvloop

from ..rig.processes import Servers
from ..rig.wire import Fault
from . import __doc__ as summary
from .measures import MEASURES, Figures, Measure
from .report import describe_machine, print_table, print_verdicts
from .targets import judge_rig, judge_targets
from .trial import CONTENDERS, Pace, Trial

_PATIENCE_SECONDS = 300


class Run:
    def __init__(self, profiles: Path | None) -> None:
        self.samples: dict[str, dict[str, list[float]]] = defaultdict(dict)
        self.paces: list[Pace] = []
        self.faults: list[str] = []
        self._profiles = profiles

    def alternate(self, name: str, contenders: list[str], rounds: int) -> None:
        measure = MEASURES[name]
        order = [contender for contender in contenders if contender in measure.contenders]
        for number in range(1, 2 if measure.once else rounds + 1):
            for contender in order:
                self._try(measure, contender, f"{name}-{contender}-{number}")
            order.reverse()

    def subtract_direct_latency(self) -> None:
        for key in ("p50", "p99"):
            if direct := self.samples.get(key, {}).get("direct"):
                self.samples[f"added_{key}"] = {
                    contender: [value - median(direct) for value in values]
                    for contender, values in self.samples[key].items()
                    if contender != "direct"
                }

    def _try(self, measure: Measure, contender: str, label: str) -> None:
        start = time.monotonic()
        try:
            with Servers() as servers:
                trial = Trial(servers, contender, self._profiles and self._profiles / label, **measure.options)
                print(f"{label}: pid {trial.proxy.pid}", file=sys.stderr)
                figures = uvloop.run(_drive(measure, trial))
        except (Fault, OSError) as fault:
            self.faults.append(f"{label}: {fault!r}")
            print(self.faults[-1], file=sys.stderr)
            return
        shown = ", ".join(f"{key} {value:,.2f}" for key, value in figures.items())
        print(f"  {shown} ({time.monotonic() - start:.1f} s)", file=sys.stderr)
        self.paces += trial.paces
        for key, value in figures.items():
            self.samples[key].setdefault(contender, []).append(value)


async def _drive(measure: Measure, trial: Trial) -> Figures:
    # A collection in the load would count as the proxy's latency.
    gc.disable()
    try:
        async with asyncio.timeout(_PATIENCE_SECONDS):
            figures = await measure.run(trial)
        trial.check()
        return figures
    finally:
        trial.hang_up()
        gc.enable()


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("scripts/bench", description=summary)
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.add_argument("--peers", nargs="+", choices=CONTENDERS, default=CONTENDERS, help="default: all")
    parser.add_argument("--measures", nargs="+", choices=MEASURES, default=list(MEASURES), help="default: all")
    parser.add_argument("--rounds", type=int, default=3, help="default: %(default)s")
    parser.add_argument("--json", action="store_true", help="print every sample and verdict as JSON")
    parser.add_argument("--profile", type=Path, metavar="FOLDER", help="save and sum up py-spy's samples")
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be 1 or more.")
    if not any(peer in MEASURES[name].contenders for name in options.measures for peer in options.peers):
        parser.error("None of these measures applies to these peers. Add ours to --peers.")
    if options.profile:
        options.profile.mkdir(parents=True, exist_ok=True)
    return options


def main() -> int:
    options, machine = parse_options(), describe_machine()
    contenders = [contender for contender in CONTENDERS if contender in options.peers]
    run = Run(options.profile)
    for name in dict.fromkeys(options.measures):
        run.alternate(name, contenders, options.rounds)
    run.subtract_direct_latency()
    targets, checks = list(judge_targets(run.samples)), list(judge_rig(run.samples, run.paces, run.faults))
    if options.json:
        verdicts = {"targets": [each._asdict() for each in targets], "checks": [each._asdict() for each in checks]}
        print(json.dumps({"machine": machine, "samples": run.samples, **verdicts, "faults": run.faults}, indent=2))
    else:
        print(f"\n{machine}\n")
        print_table(run.samples, contenders)
        print_verdicts("Targets", targets)
        print_verdicts("Checks on the run itself", checks)
        for fault in run.faults:
            print(f"  {fault}")
    return 1 if any(verdict.met is False for verdict in targets + checks) else 0


if __name__ == "__main__":
    sys.exit(main())
