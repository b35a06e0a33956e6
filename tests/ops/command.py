"""Run `ago-asgi check`: as the installed command, or in this process, which spares each variant the imports."""

import json
import os
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from io import StringIO
from pathlib import Path
from unittest.mock import patch

from ago_asgi.cli.main import main
from tests.ops.processes import ROOT

COMMAND = [str(Path(sys.executable).with_name("ago-asgi")), "check"]


def environment(**variables):
    """With no proxy of the developer's, so that nothing leaves the machine."""
    inherited = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
    return {**inherited, "PYTHONPATH": str(ROOT), **variables}


def run(*arguments, cwd=None, **variables):
    return subprocess.run([*COMMAND, *arguments], env=environment(**variables), cwd=cwd, capture_output=True, text=True)


def run_here(*arguments, **variables):
    with (
        patch.dict(os.environ, environment(**variables), clear=True),
        redirect_stdout(StringIO()) as out,
        redirect_stderr(StringIO()) as err,
    ):
        status = main(["check", *arguments])
    return subprocess.CompletedProcess(arguments, status, out.getvalue(), err.getvalue())


def steps_of(*arguments, installed=False, **options):
    """Each step's finding by name. Whatever is found, the exit status agrees, and each fault has a fix."""
    result = (run if installed else run_here)("--json", *arguments, **options)
    assert "Traceback" not in result.stderr
    report = json.loads(result.stdout)
    steps = {step["step"]: step for step in report["steps"]}
    failed = "failed" in statuses(steps).values()
    assert (result.returncode, report["ok"]) == (int(failed), not failed), result.stderr
    assert all(step["fix"] for step in steps.values() if step["status"] in ("failed", "warning"))
    return steps


def statuses(steps):
    return {name: step["status"] for name, step in steps.items()}


def only_failure(steps):
    """The step's name, and all that it says."""
    (step,) = [step for step in steps.values() if step["status"] == "failed"]
    return step["step"], f"{step['detail']} {step['fix']}"
