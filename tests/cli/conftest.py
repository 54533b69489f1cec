import json
import sys
from types import SimpleNamespace

import pytest

from engine.cli.main import main


@pytest.fixture
def hopscope(capsys, monkeypatch):
    """Runs the command in this process, and gives its status and what it printed."""

    def run(*words):
        monkeypatch.setattr(sys, "argv", ["hopscope", *map(str, words)])
        with pytest.raises(SystemExit) as ending:
            main()
        printed = capsys.readouterr()
        return SimpleNamespace(status=ending.value.code, out=printed.out, err=printed.err)

    return run


@pytest.fixture
def ask(hopscope):
    """Runs a command with --json, which has to succeed and print nothing but one object."""

    def run(*words):
        result = hopscope(*words, "--json")
        assert result.status == 0, result.err
        return json.loads(result.out)

    return run
