"""The widget's unit tests, which run under Node."""

import re
import subprocess
from pathlib import Path

import pytest

TESTS = Path(__file__).parent


@pytest.mark.parametrize("path", sorted(TESTS.rglob("*.test.js")), ids=lambda path: str(path.relative_to(TESTS)))
def test_the_unit_tests_pass(path):
    result = subprocess.run(
        ["node", "--test", "--test-reporter=tap", path], capture_output=True, text=True, timeout=300
    )

    assert result.returncode == 0, result.stdout + result.stderr
    assert re.search(r"^# pass [1-9]", result.stdout, re.M)
