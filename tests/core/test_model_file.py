"""Damaged and newer model files are refused with their cause."""

import struct
import zlib
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import lpd
from lpd.diagnose.explain import observe
from lpd.evaluate import iou
from lpd.model import SHIPPED_MODELS, read_model
from lpd.train.cascade.model import Cascade

# These small models are never trained again: they stand for the files that users have, and seed the fuzzer.
RELEASED = Path(__file__).parents[1] / "models"


def resealed(data):
    return bytes(data[:8] + struct.pack("<II", len(data), zlib.crc32(data[16:])) + data[16:])


def replaced(data, at, new):
    return data[:at] + new + data[at + len(new) :]


@pytest.mark.parametrize("name", SHIPPED_MODELS)
@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda data: b"", "not an lpd model"),
        (lambda data: b"PK" + data, "not an lpd model"),
        (lambda data: data[:10], "cut off"),
        (lambda data: data[:-1], "cut off"),
        (lambda data: data + b"\n", "longer than it says"),
        (lambda data: replaced(data, 99, bytes([data[99] ^ 1])), "checksum"),
        (lambda data: replaced(data, 4, b"\x7f"), "newer lpd"),
        (lambda data: resealed(replaced(data, 16, b"future\0\0")), "newer lpd"),
        (lambda data: resealed(replaced(data, 24, struct.pack("<f", np.nan))), "impossible value"),
        (lambda data: resealed(data[:-4]), "impossible value"),
        (lambda data: resealed(data + bytes(4)), "impossible value"),
    ],
)
def test_damage_is_named(name, damage, cause):
    with pytest.raises(lpd.Error, match=cause):
        lpd.Detector(damage(read_model(name)))


@pytest.mark.parametrize("name", SHIPPED_MODELS)
def test_a_changed_field_is_refused_or_gives_plates_inside_the_frame(name, scene):
    rng, data, frame, accepted = np.random.default_rng(0), read_model(name), scene[::4, ::4], 0
    for _ in range(100):
        at = 4 * int(np.exp(rng.uniform(np.log(7), np.log(len(data) // 4))))
        value = struct.pack("<i", int(rng.choice([0, 1, -1, 7, 255, 2**31 - 1, 0x7F800000])))
        with suppress(lpd.ModelError):
            for x, y, width, height in (p.box for p in lpd.Detector(resealed(replaced(data, at, value))).detect(frame)):
                assert 0 <= x <= x + width <= frame.shape[1]
                assert 0 <= y <= y + height <= frame.shape[0]
            accepted += 1
    assert 0 < accepted < 100


def test_the_cascade_is_small_and_survives_being_read_and_written(scene, detector):
    data = read_model("cascade")
    assert len(data) <= 512 * 1024
    (before,), (after,) = detector.detect(scene), lpd.Detector(Cascade.read(data).file()).detect(scene)
    assert after.box == pytest.approx(before.box, abs=1.5)
    assert after.score == pytest.approx(before.score, abs=0.01)


@pytest.mark.parametrize(
    ("name", "box", "score"),
    [("texture", (57.17, 71.13, 77.5, 26.42), 0.9863), ("columns", (59.34, 71.53, 71.64, 22.61), 0.57)],
)
def test_format_1_still_opens_and_gives_the_plate_that_it_gave(name, box, score):
    assert (RELEASED / f"{name}.lpd").read_bytes()[4] == 1
    (plate,) = lpd.Detector(RELEASED / f"{name}.lpd").detect(RELEASED / "car.png")
    assert plate.box == pytest.approx(box, abs=0.03)
    assert plate.score == pytest.approx(score, abs=1e-4)


@pytest.mark.parametrize("rewritten", [False, True])
@pytest.mark.parametrize(
    ("name", "version", "found_by_0_2_0"),
    [
        ("cascade", 1, 40),
        ("cascade-2", 2, 61),
        ("cascade-3", 3, 58),  # cascade-2 written again, with a third network
        ("cascade-4", 4, 64),  # cascade-3 written again, with framings
        ("cascade-5", 5, 64),  # cascade-4 written again, in the format of 0.2.0's own model
        ("cascade-6", 6, 64),  # cascade-5 written again
    ],
)
def test_a_cascade_of_every_format_finds_plates_as_well_as_it_did(name, version, found_by_0_2_0, rewritten):
    """Their margins are slim, so a few of the picture's 64 shifts fall either way."""
    data, car = (RELEASED / f"{name}.lpd").read_bytes(), np.asarray(Image.open(RELEASED / "car.png"))
    assert data[4] == version
    detector = lpd.Detector(Cascade.read(data).file() if rewritten else data)
    found = [
        any(iou(plate.box, (58.5 - x, 73 - y, 76, 21)) > 0.6 for plate in detector.detect(car[y:, x:]))
        for x, y in np.ndindex(8, 8)
    ]
    assert sum(found) == pytest.approx(found_by_0_2_0, abs=4)


def test_settings_that_a_file_lacks_take_defaults_and_those_of_a_later_lpd_are_skipped(scene):
    model = Cascade.read(read_model("cascade"))
    data = model.file()
    (count,) = struct.unpack_from("<i", data, 28)
    given = struct.unpack_from(f"<{count}f", data, 32)

    def with_settings(*values):
        return resealed(data[:28] + struct.pack(f"<i{len(values)}f", len(values), *values) + data[32 + 4 * count :])

    def outlines(file):
        return observe(lpd.Detector(file), scene).outlines

    longer, bare, spelt_out = with_settings(*given, 7, np.nan), with_settings(), with_settings(24, *[0] * (count - 1))
    assert outlines(longer) == outlines(data) != outlines(bare) == outlines(spelt_out)
    assert Cascade.read(longer).file() == Cascade.read(data).file()
    assert Cascade.read(bare).file() == Cascade.read(spelt_out).file()


@pytest.mark.parametrize("version", [3, 6])
def test_a_reader_of_each_format_still_opens_and_reads(version):
    """The weights are random, and the same but for the hidden characters' biases. They seed the fuzzer too."""
    (plate,) = lpd.detect(RELEASED / "car.png", model=RELEASED / "columns.lpd", read=RELEASED / f"reader-{version}.lpd")
    assert (RELEASED / f"reader-{version}.lpd").read_bytes()[4] == version
    assert plate.guess == "8WWUJUJUTN"
    assert plate.text_score == pytest.approx(0.0033, abs=0.0002)
