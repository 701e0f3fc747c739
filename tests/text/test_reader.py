"""The shipped reader reads what is there, and declines the rest."""

import json
import pickle
import struct
import zlib
from contextlib import suppress

import numpy as np
import pytest
from PIL import Image, ImageFilter
from text.signs import car, one_row

import lpd
from lpd._native import ffi, lib
from lpd.evaluate import evaluate
from lpd.frames import image_view
from lpd.labels import read_folder
from lpd.listing import Entry, Listing
from lpd.model import read_model
from lpd.reading import Reader, text_key
from lpd.train.render.lettering import CAPITAL, HEADROOM, Face
from lpd.train.render.styles import BLACK, WHITE, Text

THRESHOLD_AT = 24
TWO_ROWS = one_row("")._replace(
    aspect=1.5, texts=(Text("KT 47", (0.14, 0.09, 0.86, 0.45)), Text("2953", (0.1, 0.55, 0.9, 0.91)))
)
SMALL_PRINT = one_row("")._replace(
    aspect=2,
    texts=(
        Text("NEVADA", (0.25, 0.07, 0.75, 0.21)),
        Text("7XK R42", (0.06, 0.3, 0.94, 0.75)),
        Text("05.27", (0.35, 0.81, 0.65, 0.94)),
    ),
)
DATED = one_row("", BLACK, WHITE)._replace(
    aspect=2.9, texts=(Text("L   1856   ZG", (0.03, 0.12, 0.97, 0.58)), Text("10-25", (0.62, 0.66, 0.92, 0.93)))
)


@pytest.fixture(scope="module")
def reading():
    return lpd.Detector(read=True)


def changed(at, field, model="reader"):
    """A shipped model, with four bytes replaced."""
    data = read_model(model)
    body = data[16:at] + field + data[at + 4 :]
    return data[:12] + struct.pack("<I", zlib.crc32(body)) + body


def read_at(picture, corners, model="reader"):
    plate = lpd.Plate((0, 0, 1, 1), tuple(map(tuple, np.asarray(corners).tolist())), 0, 1)
    return lpd.read(picture, plate, model=model)


@pytest.mark.parametrize(
    ("style", "text"),
    [
        (one_row("AB 123 CE"), "AB123CE"),
        (one_row("HH-7744-X", BLACK, WHITE), "HH7744X"),
        (TWO_ROWS, "KT472953"),
        (SMALL_PRINT, "7XKR42"),
        (DATED, "L1856ZG"),
    ],
)
def test_the_text_is_the_large_characters(reading, style, text):
    assert reading.detect(car(style)[0])[0].text == text


@pytest.mark.parametrize("scale", [(0.85, 0.85), (1, 0.75), (1, 1.3), (1.15, 1.15), (1.3, 1.3)])
def test_a_tight_or_loose_outline_gives_the_same_text(scale):
    for style, text in (one_row("AB 123 CE"), "AB123CE"), (SMALL_PRINT, "7XKR42"):
        picture, corners = car(style)
        assert read_at(picture, corners.mean(0) + (corners - corners.mean(0)) * scale).text == text


@pytest.mark.parametrize("style", [one_row("AB 123 CE"), TWO_ROWS, SMALL_PRINT, DATED])
def test_a_negative_gives_the_same_text(style):
    picture, corners = car(style)
    assert read_at(~picture, corners).text == read_at(picture, corners).text is not None


def test_reading_changes_nothing_else_and_survives_pickling(reading, detector):
    picture = car(one_row("AB 123 CE"))[0]
    (plain,), (read,) = detector.detect(picture), pickle.loads(pickle.dumps(reading)).detect(picture)
    assert (len(plain), plain.text, plain.text_score, detector.reads) == (4, None, 0, False)
    assert read == plain
    assert pickle.loads(pickle.dumps(read)).text == lpd.detect(picture, read=True)[0].text == "AB123CE"
    assert "text='AB123CE'" in repr(read)


def test_blurred_blank_cut_and_absent_plates_give_no_text():
    picture, corners = car(one_row("AB 123 CE"))
    assert read_at(picture, corners).text == "AB123CE"
    assert read_at(Image.fromarray(picture).filter(ImageFilter.GaussianBlur(5)), corners).text is None
    assert read_at(*car(one_row("")._replace(texts=()))).text is None
    for width in range(245, 290, 4):
        assert read_at(picture[:, :width], np.minimum(corners, (width, 360))).text is None
    for shift in range(40, 240, 20):
        assert read_at(picture, corners - (0, shift)).text is None


def behind_post(picture, left, right):
    picture = picture.copy()
    picture[:, round(left) : round(right)] = 50
    return picture


@pytest.mark.parametrize("share", [0.2, 0.27, 0.33, 0.4])
@pytest.mark.parametrize("text", ["AB 123 CE", "XK 447 TZ"])
def test_a_hidden_end_gives_no_text_and_matches_no_fragment(text, share):
    picture, ((left, _), (right, _), *_) = car(one_row(text))
    whole, hidden = text.replace(" ", ""), share * (right - left)
    fragments = [part for length in (3, 4, 5, 6) for part in (whole[:length], whole[-length:])]
    detector = lpd.Detector(allow=Listing([Entry("", fragments)]))
    for spoilt in behind_post(picture, right - hidden, 480), behind_post(picture, 0, left + hidden):
        assert not any(plate.text for plate in detector.detect(spoilt))


@pytest.mark.parametrize("style", [one_row("AB 123 CE"), one_row("XK 447 TZ"), TWO_ROWS, SMALL_PRINT])
def test_a_plate_that_is_upside_down_or_mirrored_gives_no_text(reading, style):
    picture = car(style)[0]
    assert not any(plate.text for turned in (picture[::-1, ::-1], picture[:, ::-1]) for plate in reading.detect(turned))


def test_a_character_under_a_lump_gives_no_text_but_the_rest_matches():
    picture, corners = car(one_row("XK 447 TZ"))
    picture[250:270, 200:212] = 30
    assert lpd.read(picture, corners).text is None
    names = [lpd.read(picture, corners, allow=Listing([Entry("Al", [text])])).known for text in ("XK447TZ", "X447TZ")]
    assert names == ["Al", None]


@pytest.mark.parametrize("text", ["LT11 KMX", "AB 111 C", "1100 HW"])
def test_narrow_neighbours_do_not_merge(reading, text):
    def narrow(letter):
        return np.pad(np.full((CAPITAL, 5), 255, np.uint8), ((HEADROOM, HEADROOM), (0, 0))) if letter == "1" else None

    style = one_row(text)._replace(face=Face(stroke=1, dies=narrow))
    assert text_key(reading.detect(car(style)[0])[0].text) == text_key(text)


@pytest.mark.parametrize("margin", [-1, 0, 3, 10, 20])
@pytest.mark.parametrize(("style", "text"), [(one_row("AB 123 CE"), "AB123CE"), (TWO_ROWS, "KT472953")])
def test_a_picture_that_is_only_a_plate_is_read(reading, style, text, margin):
    picture, corners = car(style)
    (left, top), (right, bottom) = corners[[0, 2]].round().astype(int) + np.array([[-margin], [margin]])
    assert lpd.read(picture[top:bottom, left:right]).text == text
    assert [plate.text for plate in reading.detect(picture[top:bottom, left:right])] == [text]


def test_a_plate_cut_out_inside_its_rim_is_read_though_not_found(detector, reading):
    picture, corners = car(one_row("XK 447 TZ"))
    (left, top), (right, bottom) = corners[[0, 2]].round().astype(int) + np.array([[3], [-3]])
    inside = picture[top:bottom, left:right]
    assert not detector.detect(inside)
    assert [(plate.text, plate.box) for plate in reading.detect(inside)] == [("XK447TZ", (0, 0, *inside.shape[1::-1]))]


def test_a_small_picture_without_a_plate_is_not_one(reading):
    picture, _ = car(one_row("AB 123 CE"))
    assert [reading.detect(picture[top : top + 50, :160]) for top in range(0, 150, 30)] == [[]] * 5


def test_a_near_miss_is_a_plate_if_it_reads_surely_and_no_threshold_was_given():
    strict, (picture, _) = changed(THRESHOLD_AT, struct.pack("<f", 1), "cascade"), car(one_row("AB 723 CE"))
    left = lpd.Zone("left", [(0, 0), (0.4, 0), (0.4, 1), (0, 1)])
    assert lpd.Detector(strict).detect(picture) == []
    assert [plate.text for plate in lpd.Detector(strict, read=True).detect(picture)] == ["AB723CE"]
    assert lpd.Detector(strict, read=True).detect(picture[:, ::-1]) == []
    assert lpd.Detector(strict, read=True, zones=[left]).detect(picture) == []
    assert lpd.Detector(threshold=1, read=True).detect(picture) == []


@pytest.mark.parametrize("colours", [(WHITE, BLACK), (BLACK, WHITE)])
def test_the_first_look_is_taken_the_right_way_round(colours):
    picture, corners = car(one_row("AB 723 CE", *colours))
    reader, (image, _owner) = Reader("reader").new_workspace().core, image_view(picture)
    assert lib.lpd_read_text(reader, image, corners.tolist(), text := ffi.new("lpd_text *")) == lib.LPD_OK
    assert (ffi.string(text.characters), reader.look_count) == (b"AB723CE", 1)


def test_a_located_plate_is_read_from_a_plate_its_corners_or_its_box(detector):
    picture = car(one_row("AB 123 CE"))[0]
    (plate,) = detector.detect(picture)
    assert {lpd.read(picture, each).text for each in (plate, plate.corners, plate.box)} == {"AB123CE"}
    assert lpd.read(picture, plate) == plate
    assert lpd.read(picture, plate.box).box == pytest.approx(plate.box)
    assert lpd.read(picture[:100, :300]).text is None
    with pytest.raises(lpd.OptionError, match="four"):
        lpd.read(picture, (1, 2, 3))


@pytest.mark.parametrize("value", [0, -1e30, 1e30, np.inf, np.nan])
def test_impossible_corners_give_no_text(value):
    picture, corners = car(one_row("AB 123 CE"))
    corners[:2] = value
    assert read_at(picture, corners).text is None


def test_every_instruction_set_gives_the_same_score(monkeypatch):
    picture, corners = car(one_row("AB 123 CE"), size=22)
    scores = set()
    for name in filter(None, map(lib.lpd_isa_name, range(9))):
        monkeypatch.setenv("LPD_ISA", ffi.string(name).decode())
        scores.add(read_at(picture, corners).text_score)
    assert len(scores) == 1
    assert 0 < min(scores) < 1


def test_a_model_of_the_other_kind_is_refused():
    with pytest.raises(lpd.ModelError, match="this model reads plates"):
        lpd.Detector("reader")
    with pytest.raises(lpd.ModelError, match="cascade: this model locates plates"):
        lpd.Detector(read="cascade")
    with pytest.raises(lpd.ModelError, match="cut off"):
        lpd.Detector(read=read_model("reader")[:-1])


def test_the_model_is_small_and_a_changed_field_is_refused_or_harmless():
    data, (picture, corners), accepted = read_model("reader"), car(one_row("AB 123 CE")), 0
    assert len(data) <= 600_000
    changes = [(at, value) for at in range(24, 88, 4) for value in (0, 2, 128, -1, 0x7F800000)]
    for at, value in changes:
        with suppress(lpd.ModelError):
            assert 0 <= read_at(picture, corners, changed(at, struct.pack("<i", value))).text_score <= 1
            accepted += 1
    assert 0 < accepted < len(changes)


def test_the_commands_give_draw_and_score_the_text(python, tmp_path):
    (tmp_path / "site").mkdir()
    images, annotations = [], []
    for number, (drawn, labelled) in enumerate([("AB 123 CE", "ab-I23-ce"), ("XK 447 T", "XK448T")]):
        picture, ((left, top), _, (right, bottom), _) = car(one_row(drawn))
        Image.fromarray(picture).save(tmp_path / f"site/{number}.png")
        images.append({"id": number, "file_name": f"{number}.png"})
        box = [float(value) for value in (left, top, right - left, bottom - top)]
        annotations.append({"image_id": number, "bbox": box, "text": labelled})
    (tmp_path / "site/labels.json").write_text(json.dumps({"images": images, "annotations": annotations}))
    (tmp_path / "known.csv").write_text("AB-123-CE,Alice\n")

    lines = python("-m", "lpd.detect", "site", "--allow", "known.csv", "--draw", "read").stdout.splitlines()
    plates = [json.loads(line)["plates"][0] for line in lines]
    assert [(plate["text"], plate.get("known")) for plate in plates] == [("AB123CE", "Alice"), ("XK447T", None)]
    assert "text" not in python("-m", "lpd.detect", "site/0.png", "--draw", "plain").stdout
    assert (tmp_path / "read/0.jpg").read_bytes() != (tmp_path / "plain/0.jpg").read_bytes()
    row = json.loads(python("-m", "lpd.evaluate", "site", "--read", "--json").stdout)
    assert (row["texts"], row["read_right"], row["read_wrong"]) == (2, 0.5, 0.5)
    assert python("-m", "lpd.detect", "site", "--allow", "missing.csv").returncode == 2


def test_real_plates_of_a_country_never_trained_on(reading, data):
    tally = evaluate(reading, read_folder(data / "val/mexico"))
    assert tally.read_right > 0.8
    assert tally.read_wrong < 0.05
