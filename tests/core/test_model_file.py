"""Damaged and newer model files are refused with their cause."""

import struct
import zlib
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

import lpd
from lpd.model import SHIPPED_MODELS, read_model
from lpd.train.cascade.model import Cascade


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
    ("name", "version", "box", "score"),
    [
        ("cascade", 1, (58.52, 72.36, 80.38, 22.13), 0.7688),
        ("texture", 1, (57.17, 71.13, 77.5, 26.42), 0.9863),
        ("columns", 1, (59.34, 71.53, 71.64, 22.61), 0.57),
        ("cascade-2", 2, (58.19, 73.98, 75.25, 20.22), 0.6389),
        ("cascade-3", 3, (58.77, 74.02, 74.52, 19.94), 0.6124),  # cascade-2 written again, with a random sieve
        ("cascade-4", 4, (59.5, 73.31, 75.89, 20.5), 0.6919),  # cascade-3 written again, with framings
        ("cascade-5", 5, (59.14, 73.92, 74.75, 20.47), 0.568),  # cascade-4 written again, with a second doubt
    ],
)
def test_every_format_still_opens_and_gives_the_plate_that_it_gave(name, version, box, score):
    """These small models are never trained again: they stand for the files that users have, and seed the fuzzer."""
    folder = Path(__file__).parents[1] / "models"
    assert (folder / f"{name}.lpd").read_bytes()[4] == version
    detector = lpd.Detector(folder / f"{name}.lpd")
    (plate,) = detector.detect(folder / "car.png")
    assert name.startswith(detector.method)
    assert plate.box == pytest.approx(box, abs=0.03)
    assert plate.score == pytest.approx(score, abs=1e-4)


@pytest.mark.parametrize("version", [3, 6])
def test_a_reader_of_each_format_still_opens_and_reads(version):
    """The weights are random, and the same but for the hidden characters' biases. They seed the fuzzer too."""
    folder = Path(__file__).parents[1] / "models"
    (plate,) = lpd.detect(folder / "car.png", model=folder / "cascade.lpd", read=folder / f"reader-{version}.lpd")
    assert (folder / f"reader-{version}.lpd").read_bytes()[4] == version
    assert plate.guess == "W8OWPUJU3J7"
    assert plate.text_score == pytest.approx(0.0037, abs=0.0002)
