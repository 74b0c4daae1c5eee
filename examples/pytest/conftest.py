"""One tape for each test. Copy this file beside your tests, or into the conftest.py that is there.

    def test_refund(mcptape):
        run_agent()  # it starts each server as: mcptape record --name NAME -- SERVER
        assert [call["name"] for call in mcptape.calls()] == ["find_order", "refund"]

The tape is tapes/MODULE/TEST.jsonl beside the test. A mark gives flags of `mcptape test`, or another tape:

    @pytest.mark.mcptape("--fault", 'error=down if .name == "refund"', tape="test_refund")

It needs the mcptape program: on PATH, or named by $MCPTAPE.
"""

import json
import os
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote

import pytest


class Tape:
    """One test's use of its tape."""

    def __init__(self, path: Path, flags: list[str]) -> None:
        command = [os.environ.get("MCPTAPE") or "mcptape", "test", str(path), *flags]
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, encoding="utf-8")
        self.env: dict[str, str] = self._read()["env"]
        # If this process dies, stdin closes too. Until the test has passed, that must not count as success.
        self._tell("failed")
        self._passed = False

    def calls(self) -> list[dict[str, Any]]:
        """Return the calls that have been made so far, in order, without lists, pings and handshakes."""
        self._tell("calls")
        return list(self._read()["calls"])

    def _tell(self, word: str) -> None:
        print(word, file=self._process.stdin, flush=True)

    def _read(self) -> dict[str, Any]:
        assert self._process.stdout is not None
        line = self._process.stdout.readline()
        if not line:
            pytest.fail(self._process.communicate()[1], pytrace=False)
        return dict(json.loads(line))

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when == "call":
            self._passed = report.passed

    def finish(self) -> None:
        """Give the verdict. A test that has not passed writes no tape, and gets the report in its output."""
        _, report = self._process.communicate("passed\n" if self._passed else "")
        if self._passed and self._process.returncode != 0:
            pytest.fail(report, pytrace=False)
        print(report, end="")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "mcptape(*flags, tape=NAME): flags for mcptape test, and the tape to use")


@pytest.fixture
def mcptape(request: pytest.FixtureRequest, monkeypatch: pytest.MonkeyPatch) -> Iterator[Tape]:
    """Replay this test's tape, or record it if it does not exist."""
    mark = request.node.get_closest_marker("mcptape", pytest.mark.mcptape.mark)
    flags = list(mark.args)
    if "tmp_path" in request.fixturenames:
        flags.append(f"--var=tmp_path={request.getfixturevalue('tmp_path')}")
    test = request.node.nodeid.partition("::")[2].replace("::", ".")
    name = quote(mark.kwargs.get("tape", test), safe="[]")
    tape = Tape(request.path.parent / "tapes" / request.path.stem / f"{name}.jsonl", flags)
    for variable, value in tape.env.items():
        monkeypatch.setenv(variable, value)
    request.config.pluginmanager.register(tape)
    yield tape
    request.config.pluginmanager.unregister(tape)
    tape.finish()
