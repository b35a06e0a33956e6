"""Sample a proxy with py-spy while it is being measured."""

import signal
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..rig.wire import Fault

_LINES_SHOWN = 25


@contextmanager
def profiling(pid: int, output: Path) -> Iterator[None]:
    """Write folded stacks, which speedscope and flamegraph.pl read, and print the busiest functions."""
    py_spy = Path(sys.executable).with_name("py-spy")
    options = ["--format", "raw", "--rate", "500", "--function", "--gil", "--nonblocking"]
    command = [str(py_spy), "record", "--pid", str(pid), "--output", str(output), *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as sampler:
        assert sampler.stdout
        # It speaks once it has attached.
        greeting = sampler.stdout.readline()
        try:
            yield
        finally:
            sampler.send_signal(signal.SIGINT)
            said = greeting + sampler.communicate()[0]
    if sampler.returncode or not output.exists():
        raise Fault(f"py-spy failed. It needs the right to trace a process.\n{said}")
    _summarise(output)


def _summarise(folded: Path) -> None:
    samples: Counter[str] = Counter()
    for line in folded.read_text().splitlines():
        stack, _, count = line.rpartition(" ")
        samples[stack.rpartition(";")[2]] += int(count)
    print(f"{folded}: {samples.total()} samples, by innermost function", file=sys.stderr)
    for function, hits in samples.most_common(_LINES_SHOWN):
        print(f"  {hits / samples.total():6.1%}  {function}", file=sys.stderr)
