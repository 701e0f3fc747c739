"""--rotate and --mirror, against Pillow's turns."""

import clips
import numpy as np
import pytest
from PIL import Image, ImageOps
from text.signs import car, one_row

import lpd
from lpd.diagnose.mounting import as_options
from lpd.turning import ORIENTATIONS

TEXT = "RG 472 PY"  # no letter of it is another when turned or mirrored


@pytest.fixture(scope="module")
def upright():
    return car(one_row(TEXT), x=200)[0]


def as_mounted(pixels, orientation):
    """What a camera sees that needs this turn."""
    image = Image.fromarray(pixels)
    return np.asarray((ImageOps.mirror(image) if orientation.mirror else image).rotate(orientation.rotate, expand=True))


@pytest.mark.parametrize("orientation", ORIENTATIONS)
def test_a_turn_undoes_the_mounting(upright, orientation, tmp_path):
    seen = as_mounted(upright, orientation)
    assert np.array_equal(lpd.turn(Image.fromarray(seen), *orientation), upright)
    for other in ORIENTATIONS:
        assert np.array_equal(lpd.turn(seen, *orientation.then(other)), lpd.turn(upright, *other))
    clip = clips.write(tmp_path / "a.mp4", [seen] * 5, options={"crf": "5"})
    *_, leave = lpd.watch(clip, crops=True, snapshots=True, status=1e6, **orientation._asdict())
    assert np.abs(leave.tag.astype(int) - upright).mean() < 3
    assert np.abs(leave.crop.astype(int) - lpd.crop(upright, leave.plate, size=leave.crop.shape[1::-1])).mean() < 4


@pytest.mark.parametrize("format", ["bgr", "i420"])
def test_raw_frames_are_turned(detect, upright, format):
    seen = as_mounted(upright, ORIENTATIONS[6])
    frame = seen[..., ::-1].tobytes() if format == "bgr" else seen[..., 1].tobytes() + b"\x80" * (360 * 240)
    (line,) = detect("-", "--raw", f"{format}:360x480", "--rotate", 90, "--mirror", "--read", piped=frame)
    assert (line["width"], line["height"], line["plates"][0]["text"]) == (480, 360, "RG472PY")


def test_aiming_names_the_options_with_which_pictures_read(detect, upright, tmp_path):
    names = [f"{number}.jpg" for number in range(8)]
    for name, orientation in zip(names, ORIENTATIONS):
        (tmp_path / name).write_bytes(clips.jpeg(as_mounted(upright, orientation)))
    expected = [as_options(orientation) for orientation in ORIENTATIONS]
    assert [line.get("turn") for line in detect(*names, "--aim", "aim")] == [None, *expected[1:]]
    lines = detect(*names, "--aim", "aim", "--rotate", 270, "--mirror", "--read", "--crops", "crops")
    assert [line.get("turn") for line in lines] == [*expected[:7], None] and expected[7] == "--rotate 270 --mirror"
    (plate,) = lines[7]["plates"]
    crop = np.asarray(Image.open(tmp_path / plate["crop"])).astype(int)
    assert plate["text"] == "RG472PY"
    assert np.abs(crop - lpd.crop(upright, plate["corners"], size=crop.shape[1::-1])).mean() < 5


@pytest.mark.parametrize("rotate", [45, -90, "90", None])
def test_other_angles_are_refused(upright, rotate):
    for call in (lambda: lpd.turn(upright, rotate), lambda: lpd.watch("a.mp4", rotate=rotate)):
        with pytest.raises(lpd.OptionError):
            call()
