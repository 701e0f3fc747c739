"""`make install`, and programs built against what it installs and nothing else."""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from text.signs import arrival, car, one_row

import lpd
from lpd.model import SHIPPED_MODELS, read_model

ROOT = Path(__file__).parents[2]
pytestmark = pytest.mark.skipif(not shutil.which("pkg-config"), reason="needs pkg-config")


def output(*command, **options):
    return subprocess.check_output(command, **options).decode()


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """Staged under DESTDIR and then moved into place, as a package is. The build is deleted."""
    folder = tmp_path_factory.mktemp("install")
    prefix, stage, build = folder / "the gate's files", folder / "stage area", folder / "build"
    variables = f"BUILD={build}", "CFLAGS=-O0 -Werror", f"PREFIX={prefix}", f"DESTDIR={stage}"
    output("make", "-s", "lib", "install", *variables, cwd=ROOT)
    assert not prefix.exists()
    (stage / prefix.relative_to("/")).rename(prefix)
    assert not [path for path in stage.rglob("*") if not path.is_dir()]
    shutil.rmtree(build)
    return prefix


def pkg_config(prefix, *arguments):
    return shlex.split(
        output("pkg-config", *arguments, env={**os.environ, "PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig"})
    )


def built(prefix, source, program, *packages, flags=("-std=c99",)):
    strict = "-pedantic", "-Wall", "-Wextra", "-Werror", f"-Wl,-rpath,{prefix}/lib"
    output("cc", *flags, *strict, source, *pkg_config(prefix, "--cflags", "--libs", *packages), "-o", program)
    return program


@pytest.mark.parametrize("variable", ["PREFIX=~/.local", "PREFIX=here", "LIBDIR=lib64", "DESTDIR=~/stage"])
def test_a_folder_that_would_land_in_the_checkout_is_refused(variable):
    result = subprocess.run(["make", "--dry-run", "install", variable], cwd=ROOT, capture_output=True, text=True)
    assert result.returncode and "must start with /" in result.stderr


def test_the_example_agrees_with_python(prefix, detector, scene, tmp_path):
    Image.fromarray(scene[..., 1]).save(tmp_path / "car.pgm")
    example = built(prefix, ROOT / "examples/example.c", tmp_path / "example", "lpd")
    command = [example, prefix / "share/lpd/cascade.lpd", tmp_path / "car.pgm"]
    (plate,) = detector.detect(scene[..., 1])
    np.testing.assert_allclose(np.array(output(*command).split(), float), [*plate.box, plate.score], atol=0.051)

    (tmp_path / "car.pgm").write_bytes((tmp_path / "car.pgm").read_bytes()[:-1])
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 1 and "cut off" in result.stderr


def test_a_static_program_with_linked_models_tracks_and_reads_as_python_does(prefix, tmp_path):
    source = ROOT / "examples/example_gate.c"
    gate = built(prefix, source, tmp_path / "gate", "--static", "lpd-models", flags=("-std=c99", "-static"))
    frames = np.array([car(one_row("AB 123 CE"), 200 + 4 * step)[0][..., 1] for step in range(10)])
    printed = output(gate, str(frames.shape[2]), str(frames.shape[1]), "10", input=frames.tobytes())
    lines = [line.split() for line in printed.splitlines()]

    tracker = lpd.Tracker(lpd.Detector(read=True))
    events = [event for i, frame in enumerate(frames) for event in tracker.update(frame, i / 10)] + tracker.finish()
    assert [line[:2] for line in lines] == [["enter", "1"], ["read", "1"], ["leave", "1"]]
    assert [line[7:] for line in lines[1:]] == [["AB123CE"]] * 2
    boxes = np.array([line[3:7] for line in lines], float)
    np.testing.assert_allclose(boxes, [event.plate.box for event in events], atol=0.051)
    assert [name for name in SHIPPED_MODELS if read_model(name) in gate.read_bytes()] == ["cascade"]

    for plate, answer in ("AB123CE", "open"), ("XK447TZ", "deny"):
        printed = output(gate, "480", "360", "10", "front", plate, input=arrival("AB 123 CE").tobytes())
        assert [line.split()[0] for line in printed.splitlines()] == ["enter", "read", answer, "leave"]


@pytest.mark.parametrize("name", SHIPPED_MODELS)
def test_a_linked_model_is_its_file(prefix, name, tmp_path):
    (tmp_path / "dump.c").write_text(
        "#include <lpd_models.h>\n#include <stdio.h>\n"
        f"int main(void) {{ return !fwrite(lpd_{name}_model, lpd_{name}_model_size, 1, stdout); }}\n"
    )
    dump = built(prefix, tmp_path / "dump.c", tmp_path / "dump", "lpd-models")
    assert subprocess.check_output(dump) == read_model(name)


def test_every_version_is_the_headers(prefix, tmp_path):
    (tmp_path / "version.c").write_text(
        "#include <lpd.h>\n#include <stdio.h>\nint main(void) {\n"
        'printf("%d.%d.%d %s", LPD_VERSION_MAJOR, LPD_VERSION_MINOR, LPD_VERSION_PATCH, lpd_version()); }\n'
    )
    program = built(prefix, tmp_path / "version.c", tmp_path / "version", "lpd")
    assert output(program).split() + pkg_config(prefix, "--modversion", "lpd") == [lpd.__version__] * 3
    soname = re.search(r"\[liblpd\.so\.([\d.]+)\]", output("readelf", "-d", program))[1]
    assert lpd.__version__.startswith(f"{soname}.")


def test_the_library_exports_the_header_and_no_more(prefix):
    declared = re.findall(r"^\w[\w *]*[ *](lpd_\w+)\(", (prefix / "include/lpd.h").read_text(), re.MULTILINE)
    exported = re.findall(r" (lpd_\w+)", output("nm", "-D", "--defined-only", prefix / "lib/liblpd.so"))
    assert "lpd_detect" in exported and set(exported) == set(declared)
