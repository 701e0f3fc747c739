"""The `texture` pipeline: its stages against NumPy, and whole searches with a model that simply looks for blue."""

import numpy as np
import pytest
from PIL import Image, ImageDraw

import lpd
from lpd._native import ffi, lib
from lpd.diagnose.explain import observe
from lpd.evaluate import evaluate, iou
from lpd.frames import image_view
from lpd.labels import read_folder
from lpd.train.records import Filters, floats, ints, model_file, svm_record
from lpd.train.texture.core import READINGS, YES, ScoreMap, classifier_record, margins

BLUE, ROAD = (20, 60, 200), (110, 110, 110)


def noise(*shape, seed=0):
    return np.random.default_rng(seed).integers(0, 256, shape, np.uint8)


def linear(weights, bias):
    return svm_record(1, bias, Filters(np.array([weights], float), np.zeros(1)))


def one_hot(size, index):
    return np.eye(size)[index]


# Yes where the middle pixel is blue, on the finest level: a perfect map of anything painted blue.
BLUENESS = linear(one_hot(123, 62) - one_hot(123, 60), -45)
FINEST_VOTE = linear(one_hot(36, 4), -YES)
VERDICT = floats(8, 0, 0, 0, 0, 0, -4) + floats(*one_hot(7, 6)) * 2
BLUE_MODEL = model_file("texture", 0.5, classifier_record([BLUENESS], FINEST_VOTE) + VERDICT * READINGS)


def painted(*boxes, size=(640, 480)):
    frame = np.full((size[1], size[0], 3), ROAD, np.uint8)
    for x, y, width, height in boxes:
        frame[y : y + height, x : x + width] = BLUE
    return frame


def colour_levels(count, *frame):
    """With their borders."""
    pyramid, (image, _owner) = ffi.new("lpd_colour_pyramid *"), image_view(*frame)
    assert lib.lpd_colour_build(pyramid, image, count) == lib.LPD_OK
    levels = []
    for plane in pyramid.levels[0:count]:
        data = ffi.buffer(plane.data - 5 * plane.stride - 20, plane.stride * (plane.height + 10))
        levels.append(np.frombuffer(data, np.uint8).reshape(plane.height + 10, -1, 4).astype(int))
    lib.lpd_release(ffi.addressof(pyramid, "memory"))
    return levels


def bordered(rgb):
    return np.pad(np.pad(rgb, [(5, 5), (5, 5), (0, 0)], "edge"), [(0, 0), (0, 0), (0, 1)])


def yuv_frame(format, y, u, v):
    """The arguments of `image_view`, for chroma at half the size."""
    height, width = y.shape
    if format == "yuyv":
        chroma = np.dstack([u, v]).reshape(len(u), -1).repeat(2, 0)[:height, :width]
        return np.dstack([y, chroma]), format
    chroma = np.stack([u, v]) if format == "i420" else np.dstack([u, v])
    return np.concatenate([y.ravel(), chroma.ravel()]), format, width, height


@pytest.mark.parametrize("format", ["rgb", "bgr", "rgba", "bgra"])
@pytest.mark.parametrize("width", [8, 67])
def test_packed_colour_keeps_its_top_seven_bits(format, width):
    pixels = noise(9, width + 3, len(format))[::-1, :width]
    rgb = pixels[..., [format.index(channel) for channel in "rgb"]]
    assert np.array_equal(colour_levels(1, pixels, format)[0], bordered(rgb // 2))


@pytest.mark.parametrize("format", ["i420", "nv12", "yuyv"])
@pytest.mark.parametrize(("width", "height"), [(8, 8), (129, 9), (300, 10)])
def test_yuv_is_bt601_in_limited_range(format, width, height):
    y, (u, v) = noise(height, width), noise(2, (height + 1) // 2, (width + 1) // 2, seed=1)
    if format == "yuyv" and width % 2:
        v[:, -1] = v[:, -2]  # the frame has no room for it
    cb, cr = ((plane.repeat(2, 0).repeat(2, 1)[:height, :width] - 128.0) / 224 for plane in (u, v))
    luma = (y - 16.0) / 219
    red, blue = luma + 1.402 * cr, luma + 1.772 * cb
    rgb = 255 * np.dstack([red, (luma - 0.299 * red - 0.114 * blue) / 0.587, blue]).clip(0, 1)
    got = colour_levels(1, *yuv_frame(format, y, u, v))[0]
    assert abs(got - bordered(np.rint(rgb) // 2)).max() <= 1


def test_each_level_averages_the_last():
    levels = colour_levels(7, noise(45, 83, 3))
    assert [level.shape[0] - 10 for level in levels] == [45, 23, 12, 6, 3, 2, 1]
    for fine, coarse in zip(levels, levels[1:]):
        height, width = coarse.shape[0] - 10, coarse.shape[1] - 10
        means = fine[5 : 5 + 2 * height, 5 : 5 + 2 * width, :3].reshape(height, 2, width, 2, 3).mean((1, 3))
        assert abs(coarse - bordered(means)).max() <= 0.5


def test_a_pattern_is_the_middle_row_the_middle_column_and_the_diagonals():
    pixels, cells = noise(20, 30, 3), np.array([(0, 0), (9, 14), (19, 29)])
    dy, dx = np.mgrid[-5:6, -5:6]
    star, padded = (dx == 0) | (dy == 0) | (abs(dx) == abs(dy)), bordered(pixels // 2)[..., :3]
    expected = [padded[y : y + 11, x : x + 11][star].ravel() for y, x in cells]
    assert np.array_equal(ScoreMap(classifier_record()).start(pixels).patterns(cells), expected)


def test_votes_are_unanimous_and_the_arbitrator_sees_three_by_three_on_each_level():
    rng, pixels = np.random.default_rng(0), noise(37, 50, 3)
    vectors = rng.normal(0, 0.003, (3, 16, 123))
    voters = [svm_record(3, -0.5, Filters(v, -64 * v.sum(1)), 64) for v in vectors]
    arbitrator = linear(rng.normal(0.002, 0.005, 36), -1.5)
    scores = ScoreMap(classifier_record(voters, arbitrator)).start(pixels)
    weights = [scores.weights(reading) for reading in range(READINGS)]

    inputs, (ys, xs) = [], np.indices((37, 50)).reshape(2, -1)
    for level, votes in enumerate(scores.votes()):
        patterns = scores.patterns(np.argwhere(votes), level)
        least = np.full(votes.size, np.inf)
        for voter in voters:
            least = np.where(least >= 0, np.minimum(least, margins(voter, patterns)), least)
        assert abs(votes.ravel() + 0.5 - YES - 63 * least / (1 + abs(least))).max() < 0.501
        inputs += [np.pad(votes, 1)[(ys >> level) + dy, (xs >> level) + dx] for dy in range(3) for dx in range(3)]
    inputs = np.transpose(inputs)
    asked = (inputs[:, 4::9] >= YES).any(1)
    assert 0.05 < asked.mean() < 0.95
    for got, floor in zip(weights, (0.4, -0.25)):
        over = 8 * (margins(arbitrator, inputs) - floor).clip(0) * asked
        assert got.any()
        assert abs(got.ravel() - 255 * over / (1 + over)).max() < 1.001


@pytest.mark.parametrize("min_size", [None, 45])
@pytest.mark.parametrize("corner", [(0, 0), (203, 151), (561, 442)])
def test_camshift_ends_on_a_perfect_79x38_plate(corner, min_size):
    (plate,) = lpd.Detector(BLUE_MODEL, min_size=min_size).detect(painted((*corner, 79, 38)))
    assert plate.box == pytest.approx((*corner, 79, 38), abs=0.05)
    assert plate.angle == 0


def test_every_plate_is_found_from_24_pixels_to_one_that_fills_the_frame():
    rng, detector = np.random.default_rng(0), lpd.Detector(BLUE_MODEL)
    for width, height in [(34, 17)] * 30 + [(42, 13)] * 30 + [(200, 64), (390, 185), (630, 300)]:
        box = rng.integers(640 - width), rng.integers(480 - height), width, height
        (plate,) = detector.detect(painted(box))
        assert iou(plate.box, box) > 0.9


@pytest.mark.parametrize(("angle", "reported"), [(2, 0), (-2, 0), (12, 12), (-30, -30), (88, 90)])
def test_the_angle_is_measured_and_snaps(angle, reported):
    points = np.array([-50 - 16j, 50 - 16j, 50 + 16j, -50 + 16j]) * np.exp(1j * np.radians(angle)) + 300 + 200j
    image = Image.fromarray(painted())
    ImageDraw.Draw(image).polygon([(point.real, point.imag) for point in points], BLUE)
    (plate,) = lpd.Detector(BLUE_MODEL).detect(image)
    assert plate.angle == pytest.approx(reported, abs=0.5)
    assert abs(np.array(plate.corners) @ (1, 1j) - points).max() < 3


def test_more_seeds_than_fit_one_climb_lose_no_plate():
    boxes = [(x, y, 80, 40) for x in range(30, 1500, 190) for y in range(30, 1100, 140)]
    plates = lpd.Detector(BLUE_MODEL, min_size=16).detect(painted(*boxes, size=(1600, 1200)))
    assert sorted(tuple(map(round, plate.box)) for plate in plates) == boxes


def test_the_size_options_choose_between_plates():
    small, large = (40, 40, 48, 20), (300, 250, 240, 100)
    for options, box in ({"max_size": 50}, small), ({"min_size": 100}, large):
        (plate,) = lpd.Detector(BLUE_MODEL, **options).detect(painted(small, large))
        assert iou(plate.box, box) > 0.9


@pytest.mark.parametrize(("version", "seed_pixels"), [(2, 5 * 5), (3, 1)])
def test_only_the_seeds_and_the_plates_surroundings_are_classified(version, seed_pixels):
    model = BLUE_MODEL[:4] + ints(version) + BLUE_MODEL[8:]
    search = observe(lpd.Detector(model, min_size=45), painted((203, 151, 79, 38)))
    shown = search.maps["scores"][0].pixels
    assert np.array_equal(shown > 64, painted((203, 151, 79, 38))[..., 2] == BLUE[2])
    assert np.count_nonzero(shown[250:450, :625]) == 8 * 25 * seed_pixels
    assert np.mean(shown == 0) > 0.93
    assert {window.box[2:] for window in search.outlines["strict windows 00"]} == {(5, 5)}
    assert len(search.outlines["strict windows 00"]) > len(search.outlines["strict windows 01"]) == 1


def test_earlier_frames_change_nothing():
    detector, frame = lpd.Detector(BLUE_MODEL), painted((203, 151, 79, 38))
    first = detector.detect(frame)
    detector.detect(noise(500, 700, 3))
    assert detector.detect(frame) == first


@pytest.mark.parametrize("format", ["i420", "nv12", "yuyv"])
def test_yuv_frames_are_searched(format):
    on = painted((202, 150, 80, 38))[..., 2] == BLUE[2]
    y, u, v = np.where(on, *np.array([(71, 195, 100), (110, 128, 128)], np.uint8)[..., None, None])
    frame, _, *size = yuv_frame(format, y, u[::2, ::2], v[::2, ::2])
    (plate,) = lpd.Detector(BLUE_MODEL).detect(frame, format, **dict(zip(("width", "height"), size)))
    assert plate.box == pytest.approx((202, 150, 80, 38), abs=0.05)


def test_a_grey_frame_is_refused():
    with pytest.raises(lpd.Error, match="needs colour"):
        lpd.Detector("texture").detect(noise(48, 64))


@pytest.mark.parametrize(
    "body",
    [
        classifier_record([BLUENESS] * 9, FINEST_VOTE) + VERDICT * READINGS,
        classifier_record([svm_record(3, 0, Filters(np.ones((264, 123)), np.ones(264)))]) + VERDICT * READINGS,
        classifier_record([FINEST_VOTE], FINEST_VOTE) + VERDICT * READINGS,
        classifier_record([BLUENESS], BLUENESS) + VERDICT * READINGS,
        classifier_record([BLUENESS], FINEST_VOTE) + (VERDICT * READINGS)[:-4] + floats(np.nan),
    ],
    ids=["voters", "vectors", "pattern size", "arbitrator size", "nan"],
)
def test_impossible_models_are_refused(body):
    with pytest.raises(lpd.Error, match="impossible value"):
        lpd.Detector(model_file("texture", 0.5, body))


def test_the_shipped_model_finds_a_drawn_blue_plate_and_not_a_red_one():
    plate = Image.new("RGB", (54, 17), BLUE)
    ImageDraw.Draw(plate).text((4, 3), "AK 5B99", "white")
    image = Image.fromarray(painted() // 3)
    image.paste(plate.resize((97, 31)), (250, 200))
    (found,) = lpd.Detector("texture").detect(image)
    assert iou(found.box, (250, 200, 97, 31)) > 0.7
    assert not lpd.Detector("texture").detect(np.asarray(image), "bgr")


def test_the_shipped_model_on_real_plates(data):
    tally = evaluate(lpd.Detector("texture"), read_folder(data / "val/china-ccpd"))
    assert tally.recall() >= 0.92
    assert tally.false_per_image <= 0.15
