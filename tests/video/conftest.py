import json

import pytest


@pytest.fixture
def detect(python, tmp_path):
    def run(*arguments, piped=b"", status=0, **options):
        (tmp_path / "piped").write_bytes(piped)
        with open(tmp_path / "piped", "rb") as stdin:
            result = python("-m", "lpd.detect", *arguments, stdin=stdin, **options)
        assert result.returncode == status, result.stderr
        lines = map(json.loads, result.stdout.splitlines())
        return [line for line in lines if line.get("event") != "status"]  # only a slow machine has any

    return run
