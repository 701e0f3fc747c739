"""The command on video files and pipes, and the readers and store beneath it."""

import io
import json
import os
import resource
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import lanes
import numpy as np
import pytest
from PIL import Image

import lpd
from lpd.video.feed import Feed
from lpd.video.store import Store
from lpd.video.streams import Frame, read_y4m

needs_ffmpeg = pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs the ffmpeg program")
H264 = "-c:v libx264 -preset ultrafast -crf 16"


def y4m(frames):
    height, width = frames[0].shape
    return f"YUV4MPEG2 W{width} H{height} F10:1 Cmono\n".encode() + b"".join(b"FRAME\n" + f.tobytes() for f in frames)


@pytest.fixture(scope="module")
def car(scene):
    return np.array(Image.fromarray(scene).convert("L"))


@pytest.fixture
def detect(python, tmp_path):
    def run(*arguments, piped=b"", status=0, **options):
        (tmp_path / "piped").write_bytes(piped)
        with open(tmp_path / "piped", "rb") as stdin:
            result = python("-m", "lpd.detect", *arguments, stdin=stdin, **options)
        assert result.returncode == status, result.stderr
        return [json.loads(line) for line in result.stdout.splitlines()]

    return run


@pytest.fixture
def encode(scene, tmp_path):
    """Six frames of the scene, at 10 a second."""
    Image.fromarray(scene).save(tmp_path / "scene.ppm")

    def run(name, options, inputs="-loop 1 -framerate 10 -t 0.6 -i scene.ppm"):
        subprocess.run(f"ffmpeg -v error {inputs} {options} file:{name}".split(), cwd=tmp_path, check=True)
        return name

    return run


def shows_plate(line, box):
    return [plate["box"] for plate in line["plates"]] == [pytest.approx(box, abs=0.1 * box[2])]


@needs_ffmpeg
def test_ordinary_videos_give_the_same_plates(detect, encode, tmp_path, scene_box):
    names = [
        encode("plain.mp4", f"{H264} -pix_fmt yuv420p"),
        encode("odd.MKV", f"-vf crop=639:479:0:0 {H264} -pix_fmt yuv444p"),
        encode("deep.mkv", "-c:v ffv1 -pix_fmt yuv420p10le"),
        encode("deep.y4m", "-pix_fmt yuv422p10le -strict -1"),
        encode("sound.mov", f"-f lavfi -t 0.6 -i sine -map 1 -map 0 {H264}"),
        encode("full-range.avi", "-c:v mjpeg -q:v 2"),
        encode("turned.mp4", f"-vf transpose=clock {H264}"),
    ]
    # The track header's matrix, as a phone writes it: to be shown turned a quarter anticlockwise.
    data = bytearray((tmp_path / "turned.mp4").read_bytes())
    at = data.rindex(b"tkhd") + 44
    data[at : at + 20] = np.array([0, -65536, 0, 65536, 0], ">i4").tobytes()
    (tmp_path / "turned.mp4").write_bytes(data)
    for name in ("-y.mp4", "concat:a|b.mp4", "café 100%d 'x'.mp4", "no suffix"):
        names.append(shutil.copy(tmp_path / "plain.mp4", tmp_path / name).name)
    lines = detect("--", *names)
    expected = [(name, frame, pytest.approx(frame / 10)) for name in names for frame in range(6)]
    assert [(line["source"], line["frame"], line["time"]) for line in lines] == expected
    assert [line["source"] for line in lines if not shows_plate(line, scene_box)] == []
    assert {(line["width"], line["height"]) for line in lines} == {(640, 480), (639, 479)}


@needs_ffmpeg
def test_a_variable_rate_keeps_its_frames_and_times(detect, encode):
    lines = detect(encode("uneven.mkv", f"-vf setpts=N*N/10/TB -frames:v 6 {pacing()} {H264}"))
    assert [line["time"] for line in lines] == pytest.approx([0, 0.1, 0.4, 0.9, 1.6, 2.5])


def pacing():
    from lpd.video.ffmpeg import _pacing_option

    return f"{_pacing_option()} passthrough"


@needs_ffmpeg
def test_bad_videos_name_their_cause_and_the_rest_are_done(detect, encode, tmp_path):
    for name, options in (("cut.mp4", "-movflags faststart"), ("cut.mkv", ""), ("headless.mp4", "")):
        data = (tmp_path / encode(name, f"{H264} -g 1 {options}")).read_bytes()
        (tmp_path / name).write_bytes(data[: len(data) // 2])
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "text.mp4").write_text("no video here\n" * 50)
    causes = {
        "cut.mp4": "cut off",
        "cut.mkv": "cut off",
        "headless.mp4": "moov atom not found",
        "empty.mp4": "empty",
        "text.mp4": "ffmpeg: ",
        "absent.mp4": "No such file",
        "ftp://127.0.0.1/a.mp4": "must start with",
        encode("tiny.mkv", "-s 2x2 -c:v ffv1"): "too small",
        encode("song.mp4", "", inputs="-f lavfi -t 0.2 -i sine"): "no video",
    }
    lines = detect(*causes, encode("good.mp4", H264), status=1)
    errors = {line["source"]: line["error"] for line in lines if "error" in line}
    assert list(errors) == list(causes) and all(causes[name] in errors[name] for name in causes), errors
    assert lines[-1]["frame"] == 5


def test_without_ffmpeg_pipes_work_and_files_say_why_not(detect, car, tmp_path, scene_box):
    (tmp_path / "a.mp4").write_bytes(b"x")
    lines = detect("-", "a.mp4", piped=y4m([car]), env={"PATH": str(tmp_path)}, status=1)
    assert shows_plate(lines[0], scene_box) and "needs the ffmpeg program" in lines[1]["error"]


def test_raw_frames_and_a_capped_rate(detect, scene, scene_box):
    lines = detect("-", "--raw", "rgb:640x480@30", "--fps", 12, piped=scene.tobytes() * 11 + b"cut", status=1)
    assert [line["frame"] for line in lines[:-1]] == [0, 3, 5, 8, 10] and shows_plate(lines[0], scene_box)
    assert "cut off" in lines[-1]["error"]


@pytest.mark.parametrize(
    "options", ["- --fps nan", "- --keep 0", "- --raw 640x480", "a.mp4 --live", "a.jpg /dev/video9"]
)
def test_senseless_options(detect, options):
    assert detect(*options.split(), status=2) == []


def test_events_with_zones_crops_and_drawings(detect, car, tmp_path, scene_box):
    options = "--events", "--zone", "lane=0,0.5,1,1", "--crops", "crops", "--draw", "drawn"
    enter, leave = detect("-", *options, piped=y4m([car] * 6))
    assert (enter["event"], leave["event"], leave["track"], leave["zone"]) == ("enter", "leave", enter["track"], "lane")
    assert Image.open(tmp_path / leave["crop"]).width == pytest.approx(scene_box[2], rel=0.15)
    red, _, blue = Image.open(tmp_path / enter["drawing"]).getpixel((600, 240))
    assert blue > red + 60


def test_a_crop_that_cannot_be_written_is_reported_and_the_search_goes_on(detect, car, tmp_path):
    def no_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    frames = ([car * 0 + 99] * 35 + [car] * 5) * 2
    lines = detect("-", "--events", "--crops", "crops", piped=y4m(frames), preexec_fn=no_room, status=1)
    assert [line["event"] for line in lines] == ["enter", "leave"] * 2
    assert "cannot save" in lines[1]["error"] and not os.listdir(tmp_path / "crops")


def test_sigterm_closes_open_passages(car):
    command = [sys.executable, "-m", "lpd.detect", "-", "--events"]
    with subprocess.Popen(command, stdin=-1, stdout=-1, stderr=-1, cwd=Path(lpd.__file__).parents[1]) as process:
        process.stdin.write(y4m([car] * 5))
        process.stdin.flush()
        assert json.loads(process.stdout.readline())["event"] == "enter"
        process.send_signal(signal.SIGTERM)
        assert process.wait(10) == 0 and not process.stderr.read()
        assert json.loads(process.stdout.read())["event"] == "leave"


def test_pictures_load_no_video_module(python, scene, tmp_path):
    Image.fromarray(scene).save(tmp_path / "a.jpg")
    loaded = python("-X", "importtime", "-m", "lpd.detect", "a.jpg").stderr
    assert "lpd.detector" in loaded and "lpd.video" not in loaded


@needs_ffmpeg
@pytest.mark.parametrize("options", [(), ("--fps", 5)])
def test_the_toll_lane(detect, data, options):
    lines = [line for line in detect(data / "video/toll-lane.mp4", "--events", *options) if "track" in line]
    enters = [line for line in lines if line["event"] == "enter"]
    assert sorted(line["track"] for line in lines) == sorted(2 * [line["track"] for line in enters])
    places = {  # seconds, and a box around the plate's whole path
        "silver": (0, 3, (380, 630, 220, 90)),
        "red": (5, 7.5, (200, 480, 440, 240)),
        "green lorry": (7.5, 14, (0, 370, 120, 100)),
        "blue lorry": (15, 19, (740, 340, 180, 130)),
    }
    seen = [
        next((n for n, (a, b, box) in places.items() if a <= e["time"] <= b and lanes.holds(box, e["box"])), str(e))
        for e in enters
    ]
    assert seen[:2] == ["silver", "red"] and len(set(seen)) == len(seen) and set(seen) <= set(places), seen


@pytest.mark.parametrize(
    ("tag", "chroma", "bits"),
    [
        ("", 2 * 6 * 5, 8),
        (" Cmono", 0, 8),
        (" Cmono12", 0, 12),
        (" C420paldv", 60, 8),
        (" C420p10", 60, 10),
        (" C411", 54, 8),
        (" C422", 108, 8),
        (" C444p16", 198, 16),
        (" C444alpha", 297, 8),
    ],
)
def test_y4m_layouts(tag, chroma, bits):
    samples = np.r_[np.arange(99), np.full(chroma, 200)] << (bits - 8)
    body = b"FRAME Ip\n" + samples.astype("<u2" if bits > 8 else "u1").tobytes()
    data = f"YUV4MPEG2 X{'long' * 40}{tag} F30000:1001 H9 W11\n".encode() + 2 * body
    for colour in (False, True):
        _, frame = read_y4m(io.BytesIO(data), colour)
        expected = [*range(99), *[200] * (60 if colour and chroma else 0)]
        assert (frame.data.tolist(), frame.time) == (expected, pytest.approx(1001 / 30000))
        assert lpd.detect(frame.data, frame.format, width=frame.width, height=frame.height) == []


def test_damaged_y4m_gives_frames_or_an_error():
    rng, sound = np.random.default_rng(0), b"YUV4MPEG2 W8 H8 F25:1 C422p10\n" + (b"FRAME\n" + bytes(256)) * 2
    outcomes = set()
    for _ in range(3000):
        data, at = bytearray(sound), rng.integers(45)
        data[at : at + rng.integers(3)] = rng.choice(list(b"0199:- \n\xb2WCp"), rng.integers(7)).astype("u1").tobytes()
        try:
            outcomes.add(len(list(read_y4m(io.BytesIO(data), colour=True))))
        except lpd.Error as error:
            outcomes.add(type(error))
    assert outcomes >= {2, lpd.VideoError, lpd.FrameError}


def test_a_live_feed_gives_the_newest_frame():
    feed = Feed((Frame(None, "gray", 8, 8, 0, 0) for _ in range(100)), False, None, live=True)
    deadline = time.monotonic() + 10
    while feed.dropped < 99 and time.monotonic() < deadline:
        time.sleep(0.01)
    assert (feed.get(1).number, feed.dropped) == (99, 99)


def test_the_store_keeps_to_its_cap_and_deletes_only_its_own(tmp_path):
    edited = Store(tmp_path, 1e6).save("edited", ".png", bytes(10))
    edited.write_bytes(bytes(11))
    theirs = [edited, tmp_path / "a.png", tmp_path / "a.lpd-01234567.png"]
    for path in theirs[1:]:
        path.write_bytes(bytes(9000))
    saved = []
    for run in range(3):
        store = Store(tmp_path, 50_000)
        for number in range(20):
            saved.append(store.save(f"{run}-{number:02}", ".png", bytes(4096)))
            assert sum(path.exists() for path in saved) * 4096 <= 50_000
    assert sorted(tmp_path.iterdir()) == sorted(theirs + saved[-sum(path.exists() for path in saved) :])
    assert saved[-10].exists()
