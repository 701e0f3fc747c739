"""Emulated Cortex-M processors give the host's results, within the costs that docs/firmware.md states."""

import ctypes
import hashlib
import string
import subprocess

import numpy as np
import pytest
from mcu.emulator import BUILD, PROCESSORS, ROOT, millions, run
from text.signs import one_row

from lpd.train.render import demo_scene, draw_plate, draw_road, park, paste
from lpd.train.render.scene import rectangle

each_processor = pytest.mark.parametrize("processor", PROCESSORS)
FRAME = 640 * 480


@each_processor
def test_kernels_match_the_scalar_ones(processor, tmp_path):
    assert run(processor, "kernels", tmp_path)[0] == [f"{PROCESSORS[processor][2]} scalar agree"]


@each_processor
def test_a_scene_gives_the_hosts_plates_and_texts_for_less_than_scalar_code(processor, tmp_path):
    demo_scene(np.random.default_rng(0))[0][..., 1].copy().tofile(tmp_path / "frames")
    isa = PROCESSORS[processor][2]
    expected = [line.partition(" ")[2] for line in run("", "stages", tmp_path)[0] if line.startswith("scalar ")]
    lines, costs = run(processor, "stages", tmp_path)
    assert expected
    assert lines == [f"{name} {plate}" for name in (isa, "scalar") for plate in expected]
    for stage in "search", "look":
        fast, plain = (millions(processor, costs[f"{name} {stage}"]).mean() for name in (isa, "scalar"))
        print(f"\n{processor}: a {stage} takes {fast:.1f} M instructions, and {plain:.1f} M in scalar code", end="")
        assert fast < plain * (0.15 if isa == "helium" else 0.6)
    for smallest, most in (32, 490), (16, 1200):
        (size,) = costs[f"block from {smallest}"]
        print(f"\n{processor}: a whole gate's block, from {smallest} px, is {size / 1024:.0f} KB", end="")
        assert size <= most * 1024


def arrival(road, text, waiting):
    """A car comes down the picture, waits for so many frames, and is gone."""
    style = one_row(text)
    for y in [*range(240, 340, 12), *[340] * waiting]:
        rng, picture, corners = np.random.default_rng(1), road.copy(), rectangle(320, y, y / 6, style.aspect)
        park(rng, picture, corners)
        paste(picture, draw_plate(rng, style, 120), corners)
        yield picture
    yield from [road] * 15


@pytest.fixture(scope="module")
def lane(tmp_path_factory):
    folder, road = tmp_path_factory.mktemp("lane"), draw_road(np.random.default_rng(0), 640, 480)
    frames = [road, *arrival(road, "AB 123 CE", 3), *arrival(road, "HK 55 EVB", 20)]
    np.array([frame[..., 1] for frame in frames]).tofile(folder / "frames")
    return folder


def test_the_firmware_opens_for_a_resident_and_tells_the_panel_of_a_stranger(lane):
    assert [line for line in run("", "metered", lane)[0][1:] if not line.startswith("event")] == [
        "relay",
        "wiegand 3F4991D 600001A6D149371E",
        "open AB123CE 1",
        "wiegand 3019E2A 600002191555EBDB",
        "not listed HK55EVB 2",
    ]


@each_processor
def test_the_firmware_gives_each_of_the_hosts_events(processor, lane):
    (_, *lines), costs = run(processor, "metered", lane)
    assert lines == run("", "metered", lane)[0][1:]

    program = BUILD / processor / "mcu/firmware"
    code, data, zeros = map(int, subprocess.check_output(["arm-none-eabi-size", program]).split()[6:9])
    flash, stack, frames = code + data, costs["stack"][0], millions(processor, costs["frame"])
    print(
        f"\n{processor}: flash {flash / 1024:.0f} KB, RAM {(data + zeros - FRAME) / 1024:.0f} KB beside the frame, "
        f"stack {stack / 1024:.1f} KB; "
        f"a frame takes {frames.mean():.1f} M instructions on average, and {frames.max():.1f} M at most",
        end="",
    )
    assert flash < 1 << 20 and stack <= 16 << 10 and data + zeros - FRAME + stack <= 512 << 10


@each_processor
def test_the_firmware_links_no_heap_and_no_unused_method(processor):
    """The core allocates only with calloc. Newlib's semihosting brings a malloc of its own."""
    names = subprocess.check_output(["arm-none-eabi-nm", BUILD / processor / "mcu/firmware"], text=True)
    assert "lpd_gate_update" in names
    assert [word for word in ("calloc", "texture", "columns", "show") if word in names] == []


def test_wiegand_codes_hold_the_text_or_its_hash(tmp_path):
    source, library = ROOT / "examples/firmware/wiegand.c", tmp_path / "wiegand.so"
    subprocess.check_call(["cc", "-shared", "-fPIC", source, "-o", library])
    codes, rng = ctypes.CDLL(library), np.random.default_rng(0)
    codes.wiegand64.restype = ctypes.c_uint64
    assert f"{codes.wiegand26(b'HK55EVB'):026b}" == "1" "100000001100111100010101" "0"  # fmt: skip
    alphabet = string.digits + string.ascii_uppercase
    for length in [*range(1, 16)] * 10:
        text = "".join(rng.choice(list(alphabet), length))
        short, long = f"{codes.wiegand26(text.encode()):026b}", codes.wiegand64(text.encode())
        assert int(short[1:-1], 2).to_bytes(3, "big") == hashlib.sha1(text.encode()).digest()[-3:]
        assert (short[:13].count("1") % 2, short[13:].count("1") % 2) == (0, 1)
        groups = "".join(f"{16 + alphabet.index(character):06b}" for character in text)
        assert long == (int(f"0110{groups:0>60}", 2) if length <= 10 else 0)
