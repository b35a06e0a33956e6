"""Print a run as one Markdown table, and then its verdicts."""

import os
import platform
import re
import subprocess
from collections.abc import Iterable, Sequence
from importlib.metadata import version
from pathlib import Path
from statistics import median

from .targets import Samples, Verdict

ROWS = {
    "frame": "CPU per frame, µs",
    "redis_frame": "Redis's own CPU per frame, µs",
    "frame_plain": "CPU per frame that differs only in its text, µs",
    "frame_numbered": "CPU per frame with an id: line, µs",
    "frame_changing": "CPU per frame with a changing key, which is parsed, µs",
    "frames_per_write": "Frames per write",
    "p50": "Latency at p50, ms",
    "p99": "Latency at p99, ms",
    "added_p50": "Added latency at p50, ms",
    "added_p99": "Added latency at p99, ms",
    "page_p50": "Host's page at p50, ms",
    "page_p99": "Host's page at p99, ms",
    "call": "CPU per JSON call, µs",
    "call_1000": "The same with 1,000 streams open",
    "read": "CPU to read a conversation, µs",
    "read_tenant": "The same with tenant=",
    "read_unchecked": "The same without verify_ownership",
    "function_turn": "CPU for a turn with one server function, µs",
    "function_pause": "From its pause to the next text at p50, ms",
    "route_turn": "CPU for a turn with one call through a route, µs",
    "function_and_request": "The same as a plain function, plus the route's own request",
    "open_500": "CPU to open a stream, up to 500, µs",
    "memory_500": "Memory per stream at 500, KB",
    "memory_5000": "Memory per stream at 5,000, KB",
    "crowd_arrived": "Frames that arrived on 5,000 streams, %",
    "frame_500": "CPU per frame of a 500-frame answer, µs",
    "frame_5000": "CPU per frame of a 5,000-frame answer, µs",
    "redis_bytes_500": "Bytes to Redis per frame, 500 frames",
    "redis_bytes_5000": "Bytes to Redis per frame, 5,000 frames",
    "resident_10000": "Memory at the 10,000th turn, MB",
    "resident_20000": "Memory at the 20,000th turn, MB",
    "budget_10": "Budget check with 10 visitors, µs",
    "budget_50000": "Budget check with 50,000 visitors, µs",
}
_PACKAGES = ("uvicorn", "uvloop", "fastapi", "starlette", "httpx", "aiohttp", "sse-starlette", "fastapi-proxy-lib")


def describe_machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    nginx = subprocess.run(["nginx", "-v"], capture_output=True, text=True).stderr.strip().rpartition("/")[2]
    return (
        f"{model[1] if model else platform.machine()}, {len(os.sched_getaffinity(0))} cores, "
        f"load {os.getloadavg()[0]:.1f} at the start. Python {platform.python_version()}, nginx {nginx}, "
        + ", ".join(f"{package} {version(package)}" for package in _PACKAGES)
    )


def print_table(samples: Samples, contenders: Iterable[str]) -> None:
    columns = [name for name in contenders if any(name in row for row in samples.values())]
    lines = [["Median ± half the range", *columns]]
    lines += [[ROWS[key], *(_cell(samples[key].get(name)) for name in columns)] for key in ROWS if key in samples]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    for line in lines:
        print("|", " | ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)), "|")


def print_verdicts(title: str, verdicts: Sequence[Verdict]) -> None:
    if verdicts:
        print(f"\n{title}")
    for name, value, limit, met in verdicts:
        word = {True: "met", False: "MISSED", None: ""}[met]
        bound = "" if limit is None else f" (at most {limit:g})"
        print(f"  {word:6} {name}: {value:.2f}{bound}")


def _cell(values: Sequence[float] | None) -> str:
    if not values:
        return ""
    middle = median(values)
    digits = 0 if abs(middle) >= 100 else 1 if abs(middle) >= 10 else 2
    spread = f" ± {(max(values) - min(values)) / 2:,.{digits}f}" if len(values) > 1 else ""
    return f"{middle:,.{digits}f}{spread}"
