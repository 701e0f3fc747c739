"""lpd.watch, and the parts beneath it that keep a camera's time."""

import gc
import threading
from types import SimpleNamespace

import av.filter
import clips
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter

import lpd
from lpd.video.demuxer import Demuxer
from lpd.video.freeze import FROZEN, Freeze
from lpd.video.source import Packet, Source
from lpd.video.timeline import Timeline


@pytest.fixture(scope="module")
def clip(scene, tmp_path_factory):
    return clips.write(tmp_path_factory.mktemp("clip") / "lane.mp4", clips.traffic(scene, 2))


def passage_events(*arguments, **options):
    return [event for event in lpd.watch(*arguments, **options) if event.track]


def test_it_gives_the_command_s_events(detect, clip, detector, scene_box):
    events = passage_events(clip, detector, crops=True, updates=True, snapshots=True)
    lines = [line for line in detect(clip, "--updates") if "track" in line]
    assert [(e.kind, round(e.time, 3)) for e in events] == [(line["event"], line["time"]) for line in lines]
    passages = [event for event in events if event.kind in ("enter", "leave")]
    assert [event.kind for event in passages] == ["enter", "leave"] * 2
    for event in passages:
        assert event.crop.shape[1] == pytest.approx(scene_box[2], rel=0.15)
        assert (
            np.abs(event.crop.astype(int) - lpd.crop(event.tag, event.plate, size=event.crop.shape[1::-1])).mean() < 1
        )


def test_a_stop_has_the_best_view_however_it_is_asked_for(detect, scene, tmp_path):
    blurred = np.asarray(Image.fromarray(scene).filter(ImageFilter.GaussianBlur(1.5)))
    frames, tracker = [scene] * 4 + [blurred] * 16, lpd.Tracker(crops=True, updates=True)
    clip = clips.write(tmp_path / "a.mp4", frames, options={"crf": "5"})
    (line,) = (line for line in detect(clip, "--updates", "--crops", "crops") if line["event"] == "stop")
    events = [event for number, frame in enumerate(frames) for event in tracker.update(frame, number / 10)]
    events += lpd.watch(clip, crops=True, updates=True)
    crops = [np.asarray(Image.open(tmp_path / line["crop"])), *(e.crop for e in events if e.kind == "stop")]

    def sharpness(crop):
        return np.abs(np.diff(crop.astype(int), axis=1)).mean()

    assert len(crops) == 3 and min(map(sharpness, crops)) > 1.3 * sharpness(lpd.crop(blurred, line["corners"]))


def test_by_default_events_hold_no_pixels(clip):
    assert [(event.crop, event.tag) for event in passage_events(clip)] == [(None, None)] * 4


def test_crops_and_snapshots_leave_no_frames_for_the_collector(clip):
    def graphs():
        return sum(type(thing) is av.filter.Graph for thing in gc.get_objects())

    gc.collect()
    before = graphs()
    assert max(graphs() - before for _ in lpd.watch(clip, crops=True, snapshots=True)) <= 1


def test_a_colour_model_gets_colour(tmp_path):
    plate, lane = Image.new("RGB", (54, 17), (20, 60, 190)), Image.new("RGB", (640, 480), (40, 40, 40))
    ImageDraw.Draw(plate).text((4, 3), "AK 5B99", "white")
    lane.paste(plate.resize((97, 31)), (250, 200))
    frames = [np.roll(lane, shift, 1) for shift in range(6)]
    enter, _ = passage_events(clips.write(tmp_path / "a.mp4", frames), lpd.Detector("texture"))
    assert enter.plate.box == pytest.approx((250, 200, 97, 31), abs=12)


def test_stopping_closes_the_open_passage(clip):
    stop, kinds = threading.Event(), []
    for event in lpd.watch(clip, stop=stop.is_set, status=1e6):
        kinds.append(event.kind)
        stop.set()
    assert kinds == ["enter", "leave"]


def test_a_file_that_is_cut_off_gives_its_events_and_then_raises(scene, tmp_path):
    clip = clips.write(tmp_path / "cut.mkv", [scene] * 30, options={"g": "1"})
    clip.write_bytes(clip.read_bytes()[: clip.stat().st_size // 2])
    events = lpd.watch(clip, status=1e6)
    assert [next(events).kind for _ in range(2)] == ["enter", "leave"]
    with pytest.raises(lpd.VideoError, match="cut off"):
        next(events)


def test_whatever_ends_the_reading_the_open_passage_leaves(scene, tmp_path, monkeypatch):
    def read(demuxer, whole=Demuxer.__call__):
        yield from whole(demuxer)
        raise MemoryError

    monkeypatch.setattr(Demuxer, "__call__", read)
    events = lpd.watch(clips.write(tmp_path / "a.mp4", [scene] * 6), status=1e6)
    assert [next(events).kind for _ in range(2)] == ["enter", "leave"]
    with pytest.raises(MemoryError):
        next(events)


@pytest.mark.parametrize("options", [{"fps": 0}, {"status": "1"}, {"live": True}, {"detector": "cascade"}])
def test_senseless_arguments_raise_at_once(options):
    with pytest.raises(lpd.OptionError):
        lpd.watch("lane.mp4", **options)


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "ts", "avi"])
def test_damaged_files_give_events_or_an_error(scene, tmp_path, suffix):
    rng, path = np.random.default_rng(0), tmp_path / f"a.{suffix}"
    sound, errors = np.fromfile(clips.write(path, [scene[::8, ::8]] * 12), np.uint8), 0
    for _ in range(60):
        data = sound.copy()
        data[rng.integers(len(data), size=30)] = rng.integers(256, size=30)
        data.tofile(path)
        try:
            list(lpd.watch(path))
        except lpd.Error:
            errors += 1
    assert errors


def test_a_camera_s_frames_keep_their_spacing_through_a_hiccup_and_a_reset():
    timeline, stream, times = Timeline(None), SimpleNamespace(live=True, bursts=False, period=0.1), []
    for number in range(60):
        arrival, stamp = (3.0 if 20 <= number < 30 else number / 10), number % 40 / 10
        timeline.advance(Packet(stream, None, 1, stamp, arrival=arrival), stamp)
        times.append(timeline.time)
    assert times == pytest.approx(np.arange(60) / 10, abs=0.02)


@pytest.mark.parametrize("level", [0, 60])
def test_an_unlit_lane_is_not_frozen(tmp_path, level):
    from lpd.video.frames import Frame, Frames

    night = np.full((120, 160, 3), level, np.uint8)
    night[:8, :40] = 255  # the camera's caption
    frames, freeze = Frames(Source(str(clips.write(tmp_path / "a.mp4", [night] * 200)))), Freeze()
    assert not any(freeze.is_frozen(item.picture, item.time) for item in frames if isinstance(item, Frame))


@pytest.mark.parametrize("b_frames", ["0", "2"])
def test_the_picture_does_not_drift_when_key_frames_are_rare(scene, tmp_path, b_frames):
    from lpd.video.frames import Frame, Frames

    def lumas(**options):
        frames = Frames(Source(str(clip), options=options))
        return [item.picture.searched(False)["frame"] for item in frames if isinstance(item, Frame)]

    pictures = (np.roll(scene[::4, ::4], shift, 1) for shift in range(90))
    clip = clips.write(
        tmp_path / "a.mp4", pictures, options={"preset": "veryfast", "crf": "35", "g": "300", "bf": b_frames}
    )
    exact, ours = lumas(skip_loop_filter="default"), lumas()
    assert np.array_equal(ours[60:], exact[60:]) and not np.array_equal(ours[:50], exact[:50])


def test_a_decoder_s_busy_threads_do_not_hang_the_exit(python, clip):
    code = f"import lpd; events = lpd.watch({str(clip)!r}, options={{'threads': 4}}); print(next(events).kind)"
    assert python("-c", code).stdout == "enter\n"


def test_a_hardware_decoder_that_gives_nothing_is_blamed(clip, monkeypatch):
    from lpd.video.decoder import Decoder

    monkeypatch.setattr(Decoder, "decode", lambda *_: [])
    with pytest.raises(lpd.VideoError, match=r"the decoder h264 gives no frame.*hardware"):
        list(lpd.watch(clip, decoder="h264"))


@pytest.mark.parametrize("is_frozen", [False, True])
def test_a_quiet_lane_is_not_frozen_however_hard_it_is_compressed(scene, tmp_path, is_frozen):
    from lpd.video.frames import Frame, Frames

    rng, still = np.random.default_rng(0), scene[::4, ::4] // 2
    pictures = (still + rng.integers(1 if is_frozen else 3, size=still.shape, dtype=np.uint8) for _ in range(200))
    clip, freeze = clips.write(tmp_path / "a.mp4", pictures, options={"crf": "35"}), Freeze()
    frames = [item for item in Frames(Source(str(clip))) if isinstance(item, Frame)]
    frozen = [frame.time for frame in frames if freeze.is_frozen(frame.picture, frame.time)]
    assert FROZEN - 0.1 < frozen[0] < FROZEN + 5 if is_frozen else not frozen
