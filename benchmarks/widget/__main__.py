"""Run the measurements and judge them."""

import argparse
import logging
import shutil
import sys
from collections.abc import Callable, Iterator
from functools import partial

from playwright.sync_api import sync_playwright

from . import __doc__ as method
from .answers import HOSTILE, prose, table
from .measures import Bench
from .site import running_site

TOKENS = 5000


def at_most(limit: float, value: float, name: str, unit: str = "") -> bool:
    met = value <= limit
    print(f"  {'met   ' if met else 'MISSED'} {name}: {round(value, 1):,}{unit} (at most {limit:,}{unit})", flush=True)
    return met


def judge_bytes(bench: Bench) -> Iterator[bool]:
    ours, vendor = bench.traffic("ours"), bench.traffic("vendor")
    for path, size in ours.opened.items():
        print(f"  {size:>8,} {path}")
    print(f"  vendor: {sum(vendor.closed.values()):,} bytes closed, {sum(vendor.opened.values()):,} open")
    yield at_most(4000, sum(ours.closed.values()), "closed", " bytes")
    yield at_most(0, sum(not path.endswith(".js") for path in ours.closed), "API calls while closed")
    yield at_most(34_000, sum(ours.opened.values()), "open, through the first answer", " bytes")


def judge_opening(bench: Bench) -> Iterator[bool]:
    ours, vendor = (
        min((bench.opening(widget) for _ in range(3)), key=lambda run: run.before_tap + run.after_tap)
        for widget in ("ours", "vendor")
    )
    for name, run in [("ours", ours), ("vendor", vendor)]:
        print(f"  {name}, on slow 4G: {run.before_tap:,.0f} ms for the launcher, {run.after_tap:,.0f} ms from a tap")
    yield at_most(3, ours.files, "files from a tap to a usable box")
    yield at_most(2, ours.round_trips, "round trips from a tap to a usable box")


def judge_answer(bench: Bench, kind: str) -> Iterator[bool]:
    answer = {"prose": prose, "table": table}[kind]
    costs = []
    for widget, length in [("vendor", TOKENS), ("ours", TOKENS), ("ours", 10 * TOKENS)]:
        cost = bench.main_thread(widget, answer(length))
        costs.append(cost)
        longest = f"longest task {cost.longest:,.1f} ms ({cost.longest_wall:,.1f} ms wall)"
        print(f"  {widget}, {length:,} tokens at {bench.rate:g} a second: {cost.total:,.0f} ms, {longest}", flush=True)
    vendor, ours, tenfold = costs
    yield at_most(5, 100 * ours.total / vendor.total, "share of the vendor's main-thread time", "%")
    yield at_most(50, ours.longest, "longest task", " ms")
    yield at_most(100, tenfold.longest, "longest task at ten times the length", " ms")
    yield at_most(12, tenfold.total / ours.total, "cost of ten times the length", "x")


def judge_markdown(bench: Bench) -> Iterator[bool]:
    for name, (start, unit) in HOSTILE.items():
        short, long = (bench.markdown_alone(start + unit * (length // len(unit))) for length in (20_000, 200_000))
        yield at_most(25, long / short, f"{name}, {short:,.0f} to {long:,.0f} ms", "x")


PARTS: dict[str, Callable[[Bench], Iterator[bool]]] = {
    "bytes": judge_bytes,
    "opening": judge_opening,
    "prose": partial(judge_answer, kind="prose"),
    "table": partial(judge_answer, kind="table"),
    "markdown": judge_markdown,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=method, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS), help="the parts to run")
    parser.add_argument("--rate", type=float, default=500, help="tokens a second (default: %(default)s)")
    options = parser.parse_args()
    if not options.rate > 0:
        parser.error("--rate must be more than 0.")
    executable = shutil.which("chromium") or shutil.which("chromium-browser")
    if not executable:
        parser.error("Install Chromium.")
    logging.getLogger("ago_asgi.testing").setLevel(logging.ERROR)

    verdicts: list[bool] = []
    with running_site() as (address, fake), sync_playwright() as playwright:
        loopback_only = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        with playwright.chromium.launch(executable_path=executable, args=loopback_only) as browser:
            print(f"Chromium {browser.version}")
            for part in options.only:
                print(f"\n{part}", flush=True)
                verdicts += PARTS[part](Bench(browser, address, fake, options.rate))
    print(f"\n{sum(verdicts)} of {len(verdicts)} targets met")
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
