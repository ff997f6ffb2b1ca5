from importlib import import_module
from tempfile import TemporaryFile
from typing import NamedTuple

import pytest


class Result(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def tool(tmp_path, monkeypatch, capsys):
    """Run a command line, such as "emulate a.bin", in an empty folder. `typed` is its input."""
    monkeypatch.chdir(tmp_path)

    def run(command, typed=b""):
        name, *arguments = command.split()
        with TemporaryFile() as stdin:
            stdin.write(typed)
            stdin.seek(0)
            monkeypatch.setattr("sys.stdin", stdin)
            try:
                code = import_module(f"armv8_tools.cli.{name}").main(arguments)
            except SystemExit as refusal:
                code = refusal.code
        return Result(code, *capsys.readouterr())

    return run
