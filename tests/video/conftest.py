import json

import pytest


@pytest.fixture
def detect(python, tmp_path):
    def run(*arguments, piped=b"", status=0, **options):
        (tmp_path / "piped").write_bytes(piped)
        with open(tmp_path / "piped", "rb") as stdin:
            result = python("-m", "lpd.detect", *arguments, stdin=stdin, **options)
        assert result.returncode == status, result.stderr
        return [json.loads(line) for line in result.stdout.splitlines()]

    return run
