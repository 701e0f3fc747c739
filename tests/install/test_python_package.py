"""pip installs lpd from a wheel, an sdist and a git URL, and it works away from the checkout. `make check-install`."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import clips
import pytest
from live import conftest as live
from live.servers import Broker
from PIL import Image

import lpd
from lpd.model import DEFAULT_MODEL, SHIPPED_MODELS

ROOT = Path(__file__).parents[2]
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
start = live.start


def run(*command, cwd=None):
    return subprocess.check_output(list(map(str, command)), cwd=cwd, env=ENVIRONMENT, text=True, timeout=600)


def new_python(base, folder):
    run(base, "-m", "venv", folder)
    return folder / "bin/python"


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """A repository of the files as they are now, without anything that was built beside them."""
    folder = tmp_path_factory.mktemp("clone")
    if not (ROOT / ".git").exists():
        pytest.skip("needs a git checkout")
    for name in run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT).split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    for command in "init -q", "add .", "-c user.name=test -c user.email=test@localhost commit -qm test":
        run("git", *command.split(), cwd=folder)
    return folder


@pytest.fixture(scope="module")
def packages(clone):
    run(sys.executable, "-m", "build", "--sdist", "--wheel", cwd=clone)
    (wheel,), (sdist,) = clone.glob("dist/*-abi3-*.whl"), clone.glob("dist/*.tar.gz")
    return {"wheel": wheel.as_uri(), "sdist": sdist.as_uri(), "git": f"git+file://localhost{clone}"}


@pytest.fixture(scope="module")
def venv(tmp_path_factory):
    return new_python(sys.executable, tmp_path_factory.mktemp("venv"))


@pytest.fixture(scope="module", params=["wheel", "sdist", "git"])
def installed(request, packages, venv):
    run(venv, "-m", "pip", "install", "-q", f"lpd-plates[video,mqtt] @ {packages[request.param]}")
    yield venv
    run(venv, "-m", "pip", "uninstall", "-qy", "lpd-plates")


def check_main_job(python, folder, scene):
    where = run(python, "-c", "import lpd; print(lpd.__file__)", cwd=folder)
    assert where.startswith(str(python.parents[1]))
    assert f"lpd {lpd.__version__}" in run(python, "-m", "lpd.detect", "--version", cwd=folder)
    Image.fromarray(scene).save(folder / "car.png")
    for model in SHIPPED_MODELS:
        command = "-m", "lpd.detect", folder / "car.png", "--model", model, "--threshold", 0.01
        line = json.loads(run(python, *command, "--draw", "drawn", cwd=folder))
        assert line["plates"] == json.loads(run(sys.executable, *command, cwd=ROOT))["plates"]
        assert line["plates"] or model != DEFAULT_MODEL
    assert len(list(folder.glob("drawn/*"))) == len(SHIPPED_MODELS)


def test_pictures(installed, tmp_path, scene):
    check_main_job(installed, tmp_path, scene)
    assert run(installed, "-m", "lpd.detect", "--benchmark", cwd=tmp_path)  # on the package's own sample


def test_the_video_and_mqtt_extras(installed, start, tmp_path, scene):
    broker, clip = Broker(start, tmp_path), clips.write(tmp_path / "lane.mp4", clips.traffic(scene, 1))
    printed = run(installed, "-m", "lpd.detect", clip, "--events", "--publish", broker.url, cwd=tmp_path)
    assert [json.loads(line)["event"] for line in printed.splitlines()] == ["enter", "leave"]
    assert any(topic.endswith("/leave") for topic, _ in broker.messages())


def test_the_train_extra(installed, tmp_path):
    """PyTorch is too large to install again, so it is borrowed from this environment, after the installed packages."""
    borrowing = "import runpy, sys; sys.path.append(sys.argv.pop(1)); runpy.run_module('lpd.train', None, '__main__')"
    (tmp_path / "lane").mkdir()
    Image.effect_noise((160, 120), 30).save(tmp_path / "lane/empty.png")
    options = "--from", "cascade", "--output", "site.lpd", "--effort", 0.001
    run(installed, "-c", borrowing, sysconfig.get_path("purelib"), "lane", *options, cwd=tmp_path)
    run(installed, "-m", "lpd.train.render", "car.png", cwd=tmp_path)
    assert lpd.detect(tmp_path / "car.png", model=tmp_path / "site.lpd")


THREADS = """
import sys, lpd, numpy, PIL.Image
from concurrent.futures import ThreadPoolExecutor
detector, car = lpd.Detector(), numpy.asarray(PIL.Image.open("car.png"))
frames = [numpy.roll(car, shift, axis=1) for shift in range(100)]
assert list(ThreadPoolExecutor(8).map(detector.detect, frames)) == list(map(detector.detect, frames))
print(sys._is_gil_enabled())
"""


def test_free_threaded_python_shares_a_detector_without_the_gil(packages, tmp_path, scene):
    if not (base := os.environ.get("LPD_FREE_THREADED_PYTHON")):
        pytest.skip("set LPD_FREE_THREADED_PYTHON to a free-threaded Python, 3.14 or newer")
    python = new_python(base, tmp_path / "venv")
    run(python, "-m", "pip", "install", "-q", packages["sdist"])
    check_main_job(python, tmp_path, scene)
    assert run(python, "-c", THREADS, cwd=tmp_path) == "False\n"
