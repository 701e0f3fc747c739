"""Fixtures for all the tests. They import the core only when used."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).parent.parent
os.environ["LPD_FONTS"] = str(ROOT / "tests/no-fonts")  # so that every machine renders the same scenes


@pytest.fixture(scope="session")
def data():
    """The folder of real pictures, with train/, val/ and test/."""
    if not os.environ.get("LPD_DATA"):
        pytest.skip("needs real pictures: set LPD_DATA to their folder")
    return Path(os.environ["LPD_DATA"])


@pytest.fixture(scope="session")
def rendered():
    from lpd.train.render import demo_scene

    pixels, corners = demo_scene(np.random.default_rng(0))
    pixels = np.ascontiguousarray(pixels)
    pixels.setflags(write=False)
    return pixels, np.asarray(corners, float).reshape(4, 2)


@pytest.fixture(scope="session")
def scene(rendered):
    """A read-only RGB picture of a car with one plate."""
    return rendered[0]


@pytest.fixture(scope="session")
def scene_box(rendered):
    """Where that plate is: x, y, width, height."""
    low, high = rendered[1].min(0), rendered[1].max(0)
    return (*low.tolist(), *(high - low).tolist())


@pytest.fixture(scope="session")
def detector():
    import lpd

    return lpd.Detector()


@pytest.fixture
def python(tmp_path):
    """Runs Python with some arguments in the test's own folder. No run may end in a traceback."""

    def run(*arguments, **options):
        environment = {**os.environ, "PYTHONPATH": str(ROOT), "OPENBLAS_NUM_THREADS": "1", **options.pop("env", {})}
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "timeout": 120, **options}
        command = [sys.executable, *map(str, arguments)]
        result = subprocess.run(command, cwd=tmp_path, env=environment, encoding="utf-8", **options)
        assert "Traceback" not in (result.stderr or ""), result.stderr
        return result

    return run
