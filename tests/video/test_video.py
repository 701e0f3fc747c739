"""The command on video files and pipes."""

import json
import os
import resource
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import clips
import lanes
import numpy as np
import pytest
from PIL import Image

import lpd

needs_ffmpeg = pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs the ffmpeg program to make its clips")
H264 = "-c:v libx264 -preset ultrafast -crf 16"


def y4m(frames):
    height, width = frames[0].shape
    return f"YUV4MPEG2 W{width} H{height} F10:1 Cmono\n".encode() + b"".join(b"FRAME\n" + f.tobytes() for f in frames)


@pytest.fixture(scope="module")
def car(scene):
    return np.array(Image.fromarray(scene).convert("L"))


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
        encode("rgb.mov", "-c:v png"),
        encode("reordered.avi", "-c:v libx264 -preset veryfast -x264-params b-adapt=0:bframes=2"),
        encode("bare.h264", H264),
        encode("broadcast.ts", "-c:v libx265 -preset ultrafast -x265-params log-level=none -pix_fmt yuv420p"),
        encode("squeezed.mp4", f"-vf scale=320:480,setsar=2 {H264}"),
        encode("flattened.mkv", f"-vf scale=640:240,setsar=1/2 {H264}"),
        encode("interlaced.ts", f"-vf setfield=tff -flags +ildct {H264}"),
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
def test_bad_videos_name_their_cause_and_the_rest_are_done(detect, encode, car, tmp_path):
    for name, options in (("cut.mp4", "-movflags faststart"), ("cut.mkv", ""), ("headless.mp4", "")):
        data = (tmp_path / encode(name, f"{H264} -g 1 {options}")).read_bytes()
        (tmp_path / name).write_bytes(data[: len(data) // 2])
    (tmp_path / "cut.y4m").write_bytes(y4m([car] * 3)[:-999])
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "text.mp4").write_text("no video here\n" * 50)
    causes = {
        "cut.mp4": "cut off",
        "cut.mkv": "cut off",
        "cut.y4m": "cut off",
        "headless.mp4": "cut off or damaged",
        "empty.mp4": "empty",
        "text.mp4": "not a video",
        "absent.mp4": "No such file",
        "ftp://127.0.0.1/a.mp4": "must start with",
        encode("keyless.ts", "-c copy -copyinkf", inputs=f"-i {encode('whole.mp4', H264)} -ss 0.2"): "no frame",
        encode("tiny.mkv", "-s 2x2 -c:v ffv1"): "too small",
        encode("song.mp4", "", inputs="-f lavfi -t 0.2 -i sine"): "no video",
    }
    lines = detect(*causes, encode("good.mp4", H264), status=1)
    errors = {line["source"]: line["error"] for line in lines if "error" in line}
    assert list(errors) == list(causes) and all(causes[name] in errors[name] for name in causes), errors
    assert lines[-1]["frame"] == 5


def test_a_title_that_is_not_utf_8_is_no_fault(detect, scene, tmp_path):
    clip = clips.write(tmp_path / "a.mp4", [scene] * 3)
    clip.write_bytes(clip.read_bytes().replace(b"Lavf", b"\xc9\xff\xe8\xff").replace(b"VideoH", b"Vid\xe9oH"))
    assert len(detect(clip)) == 3


def test_raw_frames_and_a_capped_rate(detect, scene, scene_box):
    lines = detect("-", "--raw", "rgb:640x480@30", "--fps", 12, piped=scene.tobytes() * 11 + b"cut", status=1)
    assert [line["frame"] for line in lines[:-1]] == [0, 3, 5, 8, 10] and shows_plate(lines[0], scene_box)
    assert "cut off" in lines[-1]["error"]


@pytest.mark.parametrize(
    "options",
    [
        "- --fps nan",
        "- --keep 0",
        "- --raw 640x480",
        "a.mp4 --live",
        "a.jpg /dev/video9",
        "a.mp4 --decoder none",
        "a.mp4 --option x",
        "a.mp4 --at 3",
        "a.mp4 --aspect 4:0",
        "a.mp4 --ca none.pem",
        "a.mp4 --publish ftp://127.0.0.1",
        "a.mp4 --publish mqtt://127.0.0.1/a+",
        "a.mp4 --relay http://127.0.0.1:9",
        "a.mp4 --discovery",
        "a.mp4 --rotate 45",
        "@none",
    ],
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

    frames = ([car * 0 + 99] * 70 + [car] * 5) * 2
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


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_sigterm_gives_the_lines_of_every_job(car, tmp_path, send):
    pipes = [tmp_path / f"{name}.y4m" for name in "ab"]
    for pipe in pipes:
        os.mkfifo(pipe)
    command = [sys.executable, "-m", "lpd.detect", *pipes, "--events", "--jobs", "2", "--crops", tmp_path / "crops"]
    with subprocess.Popen(command, stdout=-1, cwd=Path(lpd.__file__).parents[1], start_new_session=True) as process:
        with open(pipes[0], "wb", 0) as first, open(pipes[1], "wb", 0) as second:
            first.write(y4m([car] * 60))
            second.write(y4m([car] * 60))
            while len(list(tmp_path.glob("crops/*.png"))) < 2 and process.poll() is None:
                time.sleep(0.05)
            send(process.pid, signal.SIGTERM)
            lines = map(json.loads, process.communicate(timeout=60)[0].splitlines())
        passages = [(Path(line["source"]).stem, line["event"]) for line in lines if "track" in line]
        assert passages == [("a", "enter"), ("a", "leave"), ("b", "enter"), ("b", "leave")] and not process.returncode


def test_pictures_load_no_video_module(python, scene, tmp_path):
    Image.fromarray(scene).save(tmp_path / "a.jpg")
    loaded = python("-X", "importtime", "-m", "lpd.detect", "a.jpg").stderr
    assert "lpd.detector" in loaded and "lpd.video" not in loaded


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


def test_a_variable_rate_keeps_its_frames_and_times(detect, scene, tmp_path):
    times = [0, 0.1, 0.4, 0.9, 1.6, 2.5]
    lines = detect(clips.write(tmp_path / "uneven.mkv", [scene] * 6, times=times))
    assert [line["time"] for line in lines] == pytest.approx(times)


def test_without_pyav_raw_frames_work_and_videos_say_what_to_install(detect, car, tmp_path, scene_box):
    (tmp_path / "av.py").write_text("raise ModuleNotFoundError(name='av')")
    assert shows_plate(detect("-", "--raw", "gray:640x480", piped=car.tobytes())[0], scene_box)
    assert "pip install av" in detect("-", piped=y4m([car]), status=1)[0]["error"]


@pytest.mark.parametrize("options", [(), ("--fps", 5)])
def test_time_goes_on_when_stamps_start_again(detect, scene, tmp_path, options):
    half = clips.write(tmp_path / "half.ts", clips.traffic(scene, 2)).read_bytes()
    (tmp_path / "joined.ts").write_bytes(2 * half)
    enters = [line["time"] for line in detect("joined.ts", "--events", *options) if line["event"] == "enter"]
    assert np.diff(enters) == pytest.approx([clips.SECONDS_A_CAR] * 3, abs=0.3)


def test_joined_recordings_whose_tracks_are_numbered_differently(detect, scene, tmp_path):
    parts = [
        clips.write(tmp_path / "a.ts", [scene] * 20, container_options={"mpegts_start_pid": pid}).read_bytes()
        for pid in ("256", "512")
    ]
    (tmp_path / "joined.ts").write_bytes(b"".join(parts))
    assert len(detect("joined.ts")) == len(detect("-", piped=b"".join(parts))) == 40


@pytest.mark.parametrize(("name", "codec"), [("b-frames.mp4", "libx264"), ("all-keys.mkv", "mjpeg")])
def test_frames_that_are_not_decoded_change_nothing(detect, scene, tmp_path, name, codec):
    options = {"x264-params": "bframes=3:b-adapt=0"}
    clips.write(tmp_path / name, clips.traffic(scene, 1), codec=codec, options=options)
    every, some = detect(name), detect(name, "--fps", 2)
    assert some == every[::5] and any(line["plates"] for line in some)


@pytest.mark.parametrize(("stride", "blank"), [(648, 0), (704, 0), (768, 0), (704, 3)])
def test_padded_raw_rows_are_found(detect, car, scene_box, stride, blank):
    frame = np.zeros((720, stride), np.uint8)
    frame[:480, :648], frame[480:] = np.pad(car, ((0, 0), (0, 8)), "edge"), 128
    lines = detect("-", "--raw", "i420:648x480", piped=bytes(blank * frame.size) + 4 * frame.tobytes())
    assert len(lines) == blank + 4 and all(shows_plate(line, scene_box) for line in lines[blank:])


def test_a_shape_that_the_stream_does_not_state(detect, scene, scene_box, tmp_path):
    clip = clips.write(tmp_path / "half.mp4", [scene[:, ::2]] * 4)
    assert all(shows_plate(line, scene_box) for line in detect(clip, "--aspect", "4:3"))
    crop = Image.open(tmp_path / detect(clip, "--aspect", "4:3", "--events", "--crops", "crops")[0]["crop"])
    assert crop.width == pytest.approx(scene_box[2], rel=0.15)


@needs_ffmpeg
def test_a_moving_plate_in_interlaced_video_is_not_combed(detect, scene, scene_box, tmp_path):
    fields = [np.roll(scene, 10 * step, 1) for step in range(8)]
    clips.write(tmp_path / "fields.mkv", fields, options={"crf": "10"})
    weave = f"ffmpeg -v error -i fields.mkv -vf tinterlace=interleave_top,setfield=tff -flags +ildct {H264} woven.ts"
    subprocess.run(weave.split(), cwd=tmp_path, check=True)
    line = detect("woven.ts", "--crops", "crops")[1]
    assert shows_plate(line, (scene_box[0] + 20, *scene_box[1:]))
    crop, woven = np.array(Image.open(tmp_path / line["plates"][0]["crop"]), float), fields[2].copy()
    woven[1::2] = fields[3][1::2]
    truth, combed = (
        lpd.crop(frame, line["plates"][0]["corners"], size=crop.shape[1::-1]) for frame in (fields[2], woven)
    )
    assert np.abs(crop - truth).mean() < 0.6 * np.abs(combed.astype(float) - truth).mean()


@needs_ffmpeg
@pytest.mark.parametrize(
    "options",
    ["-pix_fmt yuv420p", "-pix_fmt yuvj420p", "-vf scale=out_color_matrix=bt709 -pix_fmt yuv420p -colorspace bt709"],
)
def test_saved_pictures_have_the_scene_s_colours(detect, encode, scene, tmp_path, options):
    leave = detect(encode("a.mp4", f"{H264} {options}"), "--snapshots", "out", "--crops", "out")[1]
    snapshot, crop = (np.array(Image.open(tmp_path / leave[key]), float) for key in ("snapshot", "crop"))
    assert np.abs(snapshot - scene).mean() < 3
    assert np.abs(crop - lpd.crop(scene, leave["corners"], size=crop.shape[1::-1])).mean() < 5


def test_files_bear_the_source_s_name_and_the_vehicle_s_time(detect, scene, tmp_path):
    clips.write(tmp_path / "day 1.mp4", clips.traffic(scene, 1))
    enter, leave = detect("day 1.mp4", "--name", "../north gate", "--snapshots", "out", "--crops", "out")
    assert enter["camera"] == leave["camera"] == "../north gate"
    for line, key in ((enter, "crop"), (leave, "crop"), (leave, "snapshot")):
        assert line[key].startswith(f"out/north_gate-day_1-00h00m{line['frame'] / 10:06.3f}s-{line['event']}-")
    (plate,) = lpd.detect(tmp_path / leave["snapshot"])
    assert plate.box == pytest.approx(leave["box"], abs=4)


def test_something_without_a_plate_is_a_miss_with_a_snapshot(detect, scene, tmp_path):
    clip = clips.write(tmp_path / "a.mp4", clips.traffic(np.full_like(scene, 200), 1))
    (miss,) = detect(clip, "--updates", "--snapshots", "out")
    assert miss["event"] == "miss" and (np.array(Image.open(tmp_path / miss["snapshot"])) > 190).mean() > 0.05
    assert detect(clip, "--snapshots", "quiet") == [] and len(os.listdir(tmp_path / "quiet")) == 1


def test_a_decoder_and_its_options_can_be_chosen(detect, scene, scene_box, tmp_path):
    clip = clips.write(tmp_path / "a.mp4", [scene] * 12)
    assert [shows_plate(line, scene_box) for line in detect(clip, "--decoder", "h264")] == [True] * 12
    assert "cannot decode h264" in detect(clip, "--decoder", "hevc", status=1)[0]["error"]
    assert "error" in detect(clip, "--option", "skip_loop_filter=some", status=1)[0]
    (tmp_path / "bare.mjpeg").write_bytes(3 * clips.jpeg(scene))
    assert [line["time"] for line in detect("bare.mjpeg", "--option", "framerate=2")] == [0, 0.5, 1]
    assert detect("bare.mjpeg", "--option", "lowres=1")[0]["width"] == 320


def test_a_full_log_loses_no_event(detect, car):
    with open("/dev/full", "w") as full:
        lines = detect("-", "--events", "--draw", "drawn", "--live", piped=y4m([car]), stderr=full)
        assert [line["event"] for line in lines] == ["up"]
        lines = detect("-", "--events", "--draw", "drawn", piped=y4m([car] * 6), stderr=full)
        assert [line["event"] for line in lines] == ["enter", "leave"]


def test_aiming_and_explaining_take_the_chosen_frame(detect, scene, scene_box, tmp_path):
    clip, size = clips.write(tmp_path / "a.mp4", [scene * 0] * 5 + [scene] * 3), np.sqrt(np.prod(scene_box[2:]))
    for needed, verdict in ((size / 2, "good"), (size * 2, "too small")):
        (line,) = detect(clip, "--aim", "aim", "--at", 0.5, "--min-size", needed)
        assert line["frame"] == 5 and shows_plate({"plates": line["sizes"][:1]}, scene_box)
        found = line["sizes"][0]  # a search for such small plates may find more
        assert (found["size"], found["verdict"]) == (pytest.approx(np.prod(found["box"][2:]) ** 0.5, abs=0.2), verdict)
    (line,) = detect(clip, "--aim", "aim")
    assert line["sizes"] == [] and np.array(Image.open(tmp_path / line["aim"]))[100, 320].min() > 100  # a grid line
    (line,) = detect(clip, "--explain", "why", "--at", 0.6)
    assert shows_plate(line, scene_box) and line["stages"][0] == "why/a-frame6-01-luma.png"
    assert "ends before" in detect(clip, "--explain", "why", "--at", 9, status=1)[0]["error"]


def test_folders_of_videos_and_jobs(detect, scene, tmp_path):
    (tmp_path / "in").mkdir()
    for number, length in enumerate((9, 2, 5)):
        clips.write(tmp_path / f"in/{number}.mp4", [scene] * length)
    videos = detect("in")
    assert [line["source"] for line in videos] == ["in/0.mp4"] * 9 + ["in/1.mp4"] * 2 + ["in/2.mp4"] * 5
    for number in range(30):
        (tmp_path / f"in/{number:02}.jpg").write_bytes(clips.jpeg(np.roll(scene, number, 1)))
    inputs = "in/0.mp4", "in", "absent.jpg", "in/2.mp4"
    assert detect(*inputs, "--jobs", 3, status=1) == detect(*inputs, status=1)
    assert {line["source"][-3:] for line in detect("in", "--events", "--jobs", 2)} == {"mp4"}
