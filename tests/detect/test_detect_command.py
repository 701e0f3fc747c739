import hashlib
import json
import os
import pty
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import lpd
from lpd._io.files import write_new
from lpd.evaluate import iou
from lpd.gate.reports import plate_line


@pytest.fixture
def save(tmp_path, scene):
    def save(name, pixels=scene, **options):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(tmp_path / name, **options)

    return save


@pytest.fixture
def command(python):
    def command(*arguments, status=0):
        result = python("-m", "lpd.detect", *arguments)
        assert result.returncode == status, result.stderr
        return [json.loads(line) for line in result.stdout.splitlines()], result.stderr

    return command


def test_a_line_holds_what_python_gives(command, save, scene):
    save("-car é.png")
    (line,), errors = command("--", "-car é.png")
    (plate,), (expected,) = line.pop("plates"), lpd.detect(scene)
    assert line == {"source": "-car é.png", "width": scene.shape[1], "height": scene.shape[0]}
    assert list(plate) == list(expected._fields)
    for key, value in plate.items():
        np.testing.assert_allclose(value, getattr(expected, key), atol=0.13 if key == "box" else 0.0051)
    assert errors == ""


def test_rounding_keeps_a_box_inside_the_picture():
    for x in np.arange(0, 5, 1 / 64).tolist():
        left, _, width, _ = plate_line(lpd.Plate((x, 0, 641 - x, 9), (), 0, 1))["box"]
        assert left + width == 641


def test_a_folder_of_ordinary_files(command, save, scene, scene_box, tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    save("in/A.JPG")
    save("in/day/sideways.jpg", np.rot90(scene), exif=exif.tobytes())
    save("in/grey.pgm", scene[:-1, :-3, 1])
    (tmp_path / "in/notes.txt").write_text("gate 2")
    (tmp_path / "in/._A.JPG").write_text("left by macOS")
    (tmp_path / "in/lane.mp4").touch()
    lines, errors = command("in")
    assert "not searched, such as in/lane.mp4" in errors
    assert [line["source"] for line in lines] == ["in/A.JPG", "in/grey.pgm", "in/day/sideways.jpg"]
    assert all(iou(line["plates"][0]["box"], scene_box) > 0.7 for line in lines)


def test_bad_inputs_are_reported_and_the_rest_done(command, save, scene, tmp_path):
    save("dot.png", scene[:1, :1])
    save("good.jpg")
    (tmp_path / "cut.jpg").write_bytes((tmp_path / "good.jpg").read_bytes()[:5000])
    (tmp_path / "none").mkdir()
    causes = {"gone.jpg": "No such file", "cut.jpg": "truncated", "dot.png": "too small", "none": "no pictures"}
    (*bad, good), errors = command(*causes, "good.jpg", status=1)
    assert [line["source"] for line in bad] == list(causes)
    for line in bad:
        assert set(line) == {"source", "error"} and causes[line["source"]] in line["error"]
        assert f"{line['source']}: {line['error']}" in errors
    assert len(good["plates"]) == 1


def test_outputs_overwrite_nothing(command, save, scene_box, tmp_path):
    names = ["car.jpg", "car-2.jpg", "car-plate1.png", "other/car.jpg"]
    for name in names:
        save(name)
    before = [(tmp_path / name).read_bytes() for name in names]
    lines, _ = command(".", "--draw", ".", "--crops", ".")
    crops = [line["plates"][0]["crop"] for line in lines]
    assert len({*names, *crops, *(line["drawing"] for line in lines)}) == len(list(tmp_path.rglob("*.*"))) == 12
    assert [(tmp_path / name).read_bytes() for name in names] == before
    with Image.open(tmp_path / crops[0]) as crop:
        assert crop.width == pytest.approx(scene_box[2], rel=0.2)


def test_pictures_are_kept_to_a_limit_that_is_given(command, save, tmp_path):
    save("car.jpg")
    save("out/mine.png")
    lines, _ = command(*["car.jpg"] * 12, "--crops", "out", "--keep", 0.06)
    crops = [tmp_path / line["plates"][0]["crop"] for line in lines]
    assert len(set(crops)) == 12 and crops[-1].exists() and (tmp_path / "out/mine.png").exists()
    assert 0 < sum(crop.stat().st_size for crop in crops if crop.exists()) <= 60_000 < 12 * crops[-1].stat().st_size
    os.utime(crops[-1], (0, 0))
    command("car.jpg", "--crops", "out", "--keep-days", 1)
    assert not crops[-1].exists()


def test_a_second_run_does_not_search_the_first_one_s_results(command, save):
    save("in/car.jpg")
    command("in", "--draw", "in/drawn")
    (line,), errors = command("in", "--draw", "in/drawn")
    assert line["drawing"] == "in/drawn/car-2.jpg"
    assert "in/drawn: not searched" in errors


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--zone", "lane=0,0,0.5,1"], [0]),
        (["--exclude", "0,0 0.5,0 0.5,1 0,1"], [1]),
        (["--zone", "0,0,0.5,1", "--zone", "0.5,0,1,1", "--model", "cascade"], [0, 1]),
        (["--min-size", "400"], []),
    ],
)
def test_options(command, save, scene, options, expected):
    save("two.bmp", np.hstack([scene, scene]))
    (line,), _ = command("two.bmp", *options)
    assert sorted(plate["box"][0] // scene.shape[1] for plate in line["plates"]) == expected


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--threshold", "nan"], "threshold"),
        (["--min-size", "90", "--max-size", "40"], "size"),
        (["--zone", "0,0,1"], "X,Y pairs"),
        (["--zone", "0.3,0,0.7,0,0,1,1,1"], "in order"),
        (["--exclude", "0,0,640,480"], "fractions"),
        (["--model", "car.jpg"], "not an lpd model"),
        (["--draw", "car.jpg"], "cannot make the folder"),
    ],
)
def test_usage_errors(command, save, options, cause):
    save("car.jpg")
    lines, errors = command("car.jpg", *options, status=2)
    assert not lines and cause in errors


def test_a_closed_pipe_ends_quietly(python, save):
    save("car.jpg")
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        result = python("-m", "lpd.detect", "car.jpg", stdout=pipe)
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize("closed", [1, 2])
def test_a_closed_stream_is_no_failure(python, save, closed):
    save("car.jpg")
    result = python("-m", "lpd.detect", "car.jpg", preexec_fn=lambda: os.close(closed))
    assert result.returncode == 0 and ("plates" in result.stdout) == (closed == 2)


def test_a_terminal_shows_progress(python, save):
    save("car.jpg")
    with_screen, terminal = pty.openpty()
    with open(with_screen, "rb", 0) as screen, open(terminal, "wb") as stderr:
        result = python("-m", "lpd.detect", "car.jpg", "car.jpg", stderr=stderr)
        stderr.write(b"end\n")
        stderr.flush()
        assert b"1/2 pictures" in screen.readline()
    assert len(result.stdout.splitlines()) == 2


def test_options_may_stand_between_inputs(command, save):
    for name in "a.jpg", "b.jpg", "-c.jpg":
        save(name)
    lines, _ = command("a.jpg", "--threshold", "0.5", "b.jpg", "--", "-c.jpg")
    assert [line["source"] for line in lines] == ["a.jpg", "b.jpg", "-c.jpg"]


def test_arguments_from_a_file(command, save, tmp_path):
    names = ["it's #1 $HOME.jpg", "b c.jpg", "@d.jpg"]
    for name in names:
        save(name)
    text = f'\ufeff# the gate\r\n{names[0]}\r\n\r\n  "{names[1]}" --name "north gate" \r\n--crops\r\nmy crops\r\n'
    (tmp_path / "gate.conf").write_bytes(text.encode())
    lines, _ = command("@gate.conf", names[2])
    assert [(line["source"], line["camera"]) for line in lines] == [(name, "north gate") for name in names]
    assert lines[1]["plates"][0]["crop"] == "my crops/north_gate-b c-plate1.png"
    for text, cause in (("--fps rtsp://a:hunter2@127.0.0.1", "--fps"), ("\n--name it's-hunter2", "line 2")):
        (tmp_path / "gate.conf").write_text(text)
        _, errors = command("@gate.conf", status=2)
        assert cause in errors and "hunter2" not in errors


@pytest.mark.parametrize(("name", "cause"), [("/dev/zero", "may have 4 MB"), ("wide.conf", "not UTF-8")])
def test_what_is_no_file_of_arguments_is_refused(command, tmp_path, name, cause):
    (tmp_path / "wide.conf").write_text("car.jpg", "utf-16-le")
    assert cause in command(f"@{name}", status=2)[1]


def test_a_thousand_namesakes_take_few_looks(tmp_path, monkeypatch):
    for number in range(1, 1001):
        (tmp_path / ("front.jpg" if number == 1 else f"front-{number}.jpg")).touch()
    looks, lexists = [], os.path.lexists
    monkeypatch.setattr(os.path, "lexists", lambda path: looks.append(path) or lexists(path))
    assert write_new(tmp_path, "front", ".jpg", b"").name == "front-1001.jpg" and 0 < len(looks) <= 21


def test_version_names_what_would_run(python):
    path = Path(__file__).parents[1] / "models/columns.lpd"
    result = python("-m", "lpd.detect", "--version", "--model", path, "--threshold", 0.25, env={"LPD_ISA": "scalar"})
    about = f"method columns, threshold 0.25, SHA-256 {hashlib.sha256(path.read_bytes()).hexdigest()[:12]}"
    assert result.returncode == 0
    assert result.stdout == f"lpd {lpd.__version__}; instruction set scalar; model {path} ({about})\n"


def test_benchmark(python, scene, tmp_path):
    Image.fromarray(scene).save(tmp_path / "car.png")
    own, sample = (python("-m", "lpd.detect", "--benchmark", *inputs).stdout for inputs in (["car.png"], []))
    assert json.loads(own).keys() >= {"plates", "isa", "milliseconds"}
    assert {json.loads(line)["height"] for line in sample.splitlines()} == {240, 480, 720, 1080, 2160}
