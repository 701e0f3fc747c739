"""The cascade's stages against NumPy."""

import zlib
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import lpd
from lpd._native import ffi, lib
from lpd.diagnose.explain import observe
from lpd.frames import image_view
from lpd.model import read_model
from lpd.train import boosting
from lpd.train.cascade.model import Cascade, Lens, Refiner
from lpd.train.cascade.stages import KERNELS, CoreRefiner, Search
from lpd.train.records import STAGE, Filters, stage_type
from lpd.train.render import demo_scene

EAGER = {"patience": 256, "second_share": 0, "coarser_share": 0}


def noise(*shape, seed=0):
    return np.random.default_rng(seed).integers(0, 256, shape, np.uint8)


def mean(a, b):
    return (a.astype(int) + b + 1) // 2


def levels(pixels, finest):
    pyramid, (image, _owner) = ffi.new("lpd_pyramid *"), image_view(pixels)
    assert lib.lpd_pyramid_build(pyramid, KERNELS, image, finest, 100) == lib.LPD_OK
    found = {}
    for level in pyramid.levels[0 : pyramid.count]:
        plane = level.plane
        rows = np.frombuffer(ffi.buffer(plane.data, plane.stride * plane.height), np.uint8)
        found[level.step] = rows.reshape(plane.height, -1)[:, : plane.width].copy()
    lib.lpd_release(ffi.addressof(pyramid, "memory"))
    return found


@pytest.mark.parametrize("channels", [3, 4])
def test_luma_weighs_green_twice(channels):
    pixels = noise(20, 75, channels)
    assert abs(levels(pixels, 1)[1] - pixels[..., :3] @ [0.25, 0.5, 0.25]).max() <= 0.75


@pytest.mark.parametrize(("finest", "first"), [(0.5, 0.5), (0.9, 0.75), (1.2, 1), (1.5, 1.5), (2, 2), (5, 4)])
def test_each_level_shows_the_same_ramp(finest, first):
    def ramp(width, height, step):
        return (np.arange(width) + 0.5) * step + (np.arange(height)[:, None] + 0.5) * step

    found = levels(ramp(151, 101, 1).astype(np.uint8), finest)
    assert min(found) == first
    assert max(found) >= 16
    for step, level in found.items():
        error = (level - ramp(*level.shape[::-1], step))[1:-1, 1:-1]
        assert error.min() >= -0.5
        assert error.max() <= 1.5 + np.log2(2 * step)  # every byte average rounds up


def test_halving_averages_four_pixels():
    pixels = noise(40, 140)
    rows = mean(pixels[::2], pixels[1::2])
    assert np.array_equal(levels(pixels, 2)[2], mean(rows[:, ::2], rows[:, 1::2]))


def reference_planes(luma, threshold):
    """(rows, planes, columns) of cells, starting 6 rows above and 6 columns left of the picture."""

    def compress(v):
        v = np.minimum(v, 255)
        return np.minimum(np.minimum(4 * v, v + 36), mean(mean(v, 0), 126))

    count, rows = (luma.shape[1] - 2) // 4, luma.shape[0] // 2 + 14
    padded = np.pad(luma.astype(int), [(13, 20), (0, 0)], "edge")
    above, upper, lower, below = (
        [padded[y : y + 2 * rows : 2, x : x + 4 * count : 4] for x in range(6)] for y in range(4)
    )
    column = [mean(u, v) for u, v in zip(upper, lower)]
    across = np.array([abs(column[i] - column[i + 2]) for i in range(4)])
    runs = (across > threshold).astype(int)
    for y in range(1, rows):
        runs[:, y] *= runs[:, y - 1] + 1
    down = [abs(mean(*a[i : i + 2]) - mean(*b[i : i + 2])) for a, b in ((above, lower), (upper, below)) for i in (0, 2)]
    channels = [
        compress(mean(mean(*column[1:3]), mean(*column[3:5]))),
        compress(mean(*across[:2]) + mean(*across[2:])),
        2 * np.minimum(runs, 15).sum(0),
        compress(mean(*down[:2]) + mean(*down[2:])),
        compress(abs(upper[0] - lower[1]) + abs(upper[2] - lower[3])),
        compress(abs(upper[1] - lower[0]) + abs(upper[3] - lower[2])),
    ]
    cells = np.stack([np.pad(c, [(0, 0), (7, 9)], "constant" if i else "edge") for i, c in enumerate(channels)], 1)

    def pool(planes, gap):
        mixed = mean(planes[np.maximum(np.arange(rows) - gap, 0)], planes)
        return mean(mixed[..., :-gap], mixed[..., gap:])

    pairs = pool(cells, 1)
    return np.concatenate([cells[..., 1:-2], pairs[..., 1:-1], pool(pairs, 2), 0 * cells[:, :1, 1:-2]], 1)


@pytest.mark.parametrize("shape", [(8, 8), (53, 141), (90, 262)])
def test_channels(shape):
    luma = np.asarray(Image.fromarray(noise(shape[0] // 3, shape[1])).resize(shape[::-1])) // 3 + noise(*shape) // 16
    search = Search(np.zeros(1, STAGE))
    search.scan(luma)
    threshold = lib.lpd_edge_threshold(ffi.addressof(search.pyramid.levels[0], "plane"), 1500)
    planes = reference_planes(luma, threshold)
    rows, columns = (index.tolist() for index in np.nonzero(search.scores(0)))
    assert len(rows) == search.scores(0).size
    expected = [planes[2 * row : 2 * row + 16, :, column : column + 12].ravel() for row, column in zip(rows, columns)]
    assert np.array_equal(search.features(0, rows, columns), expected)


@pytest.fixture(scope="module")
def shipped():
    return Cascade.read(read_model("cascade"))


def random_ferns(rng, views, tiers):
    ferns = np.zeros(6, stage_type(views, tiers))
    tests, votes = ferns["ferns"]["tests"], ferns["ferns"]["votes"]
    tests[...] = rng.integers((0, 0, -9), (lib.LPD_WINDOW_FEATURES, lib.LPD_WINDOW_FEATURES, 9), tests.shape)
    votes[...] = rng.integers(lib.LPD_MAX_VOTE + 1, size=votes.shape)
    ferns["floors"] = 130 * np.arange(1, 7)[:, None] - 20 * np.arange(tiers)
    return ferns


def reference_scores(ferns, features, tier):
    first, second, threshold = np.moveaxis(ferns["ferns"]["tests"], -1, 0)
    leaves = (features[:, first].astype(int) - features[:, second] > threshold) @ [8, 4, 2, 1]
    votes = np.take_along_axis(ferns["ferns"]["votes"][None], leaves[..., None, None], -1)[..., 0]
    over = votes.astype(int).sum(2).cumsum(1).max(2) - ferns["floors"][:, tier]
    return (over >= 0).all(1) * (over[:, -1] + 1)


@pytest.mark.parametrize(("views", "tiers"), [(1, 1), (4, 1), (4, 4)])
def test_ferns_take_the_best_view_under_the_levels_own_floors(scene, views, tiers):
    ferns = random_ferns(np.random.default_rng(views), views, tiers)
    search, passed = Search(ferns), []
    search.scan(np.ascontiguousarray(scene[::4, ::4]))
    for level in range(len(search.steps)):
        scores, tier = search.scores(level), min(level, tiers - 1)
        features = search.features(level, *(index.ravel().tolist() for index in np.indices(scores.shape)))
        assert np.array_equal(scores.ravel(), reference_scores(ferns, features, tier))
        sums, alive = boosting.score(ferns, features.T, tier)
        assert np.array_equal(scores.ravel(), alive * (sums - ferns["floors"][-1, tier] + 1))
        passed += alive.tolist()
    assert 0 < np.mean(passed) < 1


def test_floors_keep_the_shares_asked_for():
    rng = np.random.default_rng(0)
    ferns, samples = random_ferns(rng, 4, 2), rng.integers(128, size=(lib.LPD_WINDOW_FEATURES, 3000), dtype=np.uint8)
    shares = np.array([0.6, 0.9]) ** np.arange(1, 7)[:, None]
    ferns["floors"] = boosting.floors_keeping(ferns, samples, shares)
    for (index, tier), share in np.ndenumerate(shares):
        assert share <= boosting.score(ferns[: index + 1], samples, tier)[1].mean() < share + 0.025


def test_the_first_proposal_is_the_best_window(scene):
    search = Search(random_ferns(np.random.default_rng(0), 4, 2))
    search.scan(np.ascontiguousarray(scene[::4, ::4]))
    scores = [search.scores(level).copy() for level in range(len(search.steps))]
    first = next(search.proposals(1))
    column, row = search.window_at(first.level, np.array(first.centre)).tolist()
    assert (column, row) == (int(column), int(row))
    assert first.score == scores[first.level][int(row), int(column)] == max(level.max() for level in scores)


def test_the_best_proposal_is_on_the_plate(shipped, scene, scene_box):
    search = Search(shipped.ferns)
    search.scan(scene)
    centre = next(search.proposals(1)).centre
    assert np.all(abs(np.subtract(centre, scene_box[:2]) / scene_box[2:] - 0.5) < 0.3)


def test_the_booster_finds_a_planted_rule():
    rng = np.random.default_rng(0)
    samples = rng.integers(0, 128, (12, 8000), np.uint8)
    truth = (samples[3].astype(int) - samples[7] > 10) & (samples[1] > samples[2])
    train = np.arange(8000) < 4000

    def pairs(rng, count):
        return rng.integers(12, size=(count, 2))

    classes = samples[:, truth & train], samples[:, ~truth & train]
    stages = boosting.grow(boosting.NO_STAGES, *classes, 2, pairs, rng, boosting.Boosting(200, 1000))
    stages["floors"] = boosting.floors_keeping(stages, classes[1], np.array([[0.5], [0.01]]))
    assert (boosting.score(stages, samples[:, ~train])[1] == truth[~train]).mean() > 0.96


def test_each_view_learns_its_own_kind():
    rng = np.random.default_rng(0)
    negatives, positives = rng.integers(40, 80, (2, 6, 2000), np.uint8)
    views = np.arange(2000) % 4
    positives[views, np.arange(2000)] += 40
    stages, how = np.zeros(0, stage_type(4)), boosting.Boosting(100, 2000)
    stages = boosting.grow(stages, positives, negatives, 3, lambda r, n: r.integers(6, size=(n, 2)), rng, how, views)
    sums = sum(f["votes"].astype(int)[:, boosting.leaves_of(f["tests"], positives)] for f in stages["ferns"].ravel())
    assert (sums.argmax(0) == views).mean() > 0.97


def test_camshift_takes_the_shape_of_a_tilted_bar():
    y, x = np.mgrid[:200, :240] + 0.5 - np.array([90, 130])[:, None, None]
    cos, sin = np.cos(np.radians(20)), np.sin(np.radians(20))
    weights = ((abs(x * cos + y * sin) < 45) & (abs(y * cos - x * sin) < 12)).astype(np.uint16) * 999
    found = ffi.new("lpd_map *", (ffi.from_buffer("uint16_t[]", weights), 240, 200, 240))
    blob = lib.lpd_camshift(found, (100, 78, 5, 5), ffi.new("lpd_camshift_rules *", (1.5, 999, 0.1, 0.1, 0.1, 40)))
    got = blob.centre.x, blob.centre.y, blob.length, blob.breadth, blob.angle
    assert got == pytest.approx((130, 90, 90, 24, 20), abs=0.3)


def reference_refiner(refiner, crop):
    def windows(x, side, stride):
        view = np.lib.stride_tricks.as_strided
        shape = (x.shape[0] - side) // stride + 1, (x.shape[1] - side) // stride + 1, side, side, x.shape[2]
        return view(x, shape, (stride * x.strides[0], stride * x.strides[1], *x.strides)).reshape(*shape[:2], -1)

    x = windows(crop[..., None], 4, 2 * refiner.layers[0][0])
    for index, (stride, filters) in enumerate(refiner.layers):
        if index == len(refiner.layers) - 1:
            x = x.ravel()
        elif index:
            x = windows(np.pad(x, [(1, 1), (1, 1), (0, 0)]), 3, stride)
        x = x @ filters.weights.T + filters.biases
        x = (abs(x) if refiner.magnitudes and not index else x).clip(0, 127)
    return x, [head.weights @ x + head.biases for head in (refiner.corners, refiner.verdict)]


def random_refiner(lens, stride=1, magnitudes=False):
    rng = np.random.default_rng(1)

    def filters(outputs, inputs, gain=1.0, bias=30):
        weights = rng.normal(0, gain / inputs**0.5, (outputs, inputs))
        return Filters(weights - weights.mean(1, keepdims=True), rng.normal(bias, bias / 3, outputs))

    pixels = -(-(lens.width // 2 - 1) // (2 * stride)) * -(-(lens.height // 2 - 1) // (2 * stride))
    layers = (stride, filters(16, 16)), (2, filters(32, 144)), (1, filters(16, 288)), (1, filters(32, 16 * pixels))
    return Refiner(lens, layers, filters(8, 32, 0.01, 0.1), filters(1, 32, 0.1, 1), magnitudes)


@pytest.mark.parametrize(("stride", "magnitudes"), [(1, False), (1, True), (2, True)])
@pytest.mark.parametrize(("width", "height"), [(32, 20), (64, 18), (32, 8)])  # odd rows, even ones, and down to one
def test_the_int8_refiner_follows_real_arithmetic(width, height, stride, magnitudes):
    refiner = random_refiner(Lens(width, height, 1, 1), stride, magnitudes)
    core = CoreRefiner(refiner)
    for seed in range(3):
        crop = noise(height, width, seed=seed) // 2
        look, features = core.on_crop(crop)
        exact, (corners, margin) = reference_refiner(refiner, crop)
        assert exact.std() > 10
        assert abs(features - exact).max() < 2.5
        assert look.corners.ravel() == pytest.approx(corners, abs=0.03)
        assert look.margin == pytest.approx(margin.item(), abs=0.3)


def doubting(shipped, scene, margin, **changes):
    """The shipped model with its judge's verdict alone, moved to give the scene's plate that margin in two looks."""
    model = replace(shipped, scout_share=0, size_doubt=0, framings=(), threshold=0.01)
    weights, biases = model.judge.verdict.weights, model.judge.verdict.biases
    for wanted in 4, margin:  # in two steps, since a score near 1 says little of its margin
        biases = biases + wanted - margin_of(lpd.Detector(model.file()).detect(scene)[0])
        model = replace(model, judge=replace(model.judge, verdict=Filters(weights, biases)))
    return replace(model, **changes)


def margin_of(plate):
    return np.log(plate.score / (1 - plate.score))


def test_a_doubtful_plate_gets_the_mean_of_every_framing(shipped, scene):
    framings = (1.3, 1.3), (1.5, 0.8), (0.7, 1.4)
    model = doubting(shipped, scene, 0, framings=framings)
    before, after = (lpd.Detector(each.file()).detect(scene)[0] for each in (replace(model, framings=()), model))
    search, judge, corners = Search(model.ferns), CoreRefiner(model.judge), np.array(before.corners)
    search.scan(scene)
    unit = np.array([[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]])
    poses = [corners.mean(0) + (unit * (x * (-1) ** i, y)) @ (unit.T @ corners) for i, (x, y) in enumerate(framings)]
    margins = [margin_of(before)] * 2 + [judge.at_corners(search, pose).margin for pose in poses]
    assert after.corners == before.corners
    assert margin_of(after) == pytest.approx(np.mean(margins), abs=0.02)
    assert abs(margin_of(after) - margin_of(before)) > 0.1


def test_a_clear_plate_gets_no_other_framing(shipped, scene):
    model = doubting(shipped, scene, 3, framings=((1.5, 1.5),))
    assert margin_of(lpd.Detector(model.file()).detect(scene)[0]) == pytest.approx(3, abs=0.02)


def count_pair(model, scene, **options):
    """The plates found in a scene beside a smaller copy."""
    copy = scene[::2, ::2]
    frame = np.hstack([scene, np.pad(copy, ((0, len(scene) - len(copy)), (0, 0), (0, 0)), "edge")])
    return len(lpd.Detector(model.file(), threshold=0.2, min_size=16, **options).detect(frame))


def test_only_a_sure_plate_raises_the_bar_for_a_second(shipped, scene):
    assert count_pair(replace(shipped, second_share=0), scene) == 2
    assert count_pair(replace(shipped, second_share=1), scene) == 1
    assert count_pair(doubting(shipped, scene, 1, second_share=1), scene) == 2


def test_with_zones_a_plate_raises_no_bar(shipped, scene):
    """It may be a parked car's, outside them."""
    everywhere = lpd.Zone("all", [(0, 0), (1, 0), (1, 1), (0, 1)])
    assert count_pair(replace(shipped, second_share=1), scene, zones=[everywhere]) == 2


def test_beside_a_sure_plate_coarser_proposals_need_more_votes(shipped, scene):
    def widths(share):
        model = replace(shipped, **{**EAGER, "coarser_share": share})
        return [plate.box[2] for plate in observe(lpd.Detector(model.file()), scene).outlines["proposals"]]

    first, *others = widths(0)
    assert max(others) > first
    assert max(widths(1)) == first > min(widths(1))


def test_the_judge_never_sees_a_box_on_a_sure_plate(shipped, scene):
    eager = replace(shipped, scout_floor=-100, **EAGER)
    outlines = observe(lpd.Detector(eager.file()), scene).outlines
    assert outlines["scout rejected"]  # with no floor, only for that reason


def test_a_sure_plate_is_not_proposed_again(shipped):
    def count(model, seed):
        scene, (corners,) = demo_scene(np.random.default_rng(seed))
        eager = replace(model, **EAGER)
        boxes = np.array([plate.box for plate in observe(lpd.Detector(eager.file()), scene).outlines["proposals"]])
        centres = boxes[:, :2] + boxes[:, 2:] / 2
        return ((centres > np.min(corners, 0) + 2) & (centres < np.max(corners, 0) - 2)).all(1).sum()

    assert [count(shipped, seed) for seed in range(4)] == [1] * 4
    assert sum(count(replace(shipped, scout_floor=100), seed) for seed in range(4)) >= 8


@pytest.mark.parametrize("patience", [1, 3])
def test_refusals_use_up_the_patience(shipped, scene, patience):
    brief = replace(shipped, scout_floor=100, patience=patience)
    assert (
        len(observe(lpd.Detector(brief.file()), np.tile(scene[::2, ::2], (2, 2, 1))).outlines["scout rejected"])
        == patience
    )


def test_each_plate_wins_patience_back(shipped, scene):
    brief = lpd.Detector(replace(shipped, patience=2).file(), min_size=16)
    assert len(brief.detect(np.tile(scene, (2, 3, 1)))) == 6


@pytest.mark.parametrize(("x", "y"), [(1, 1), (-1, 1), (1, -1), (-1, -1)])
def test_corners_that_are_mirrored_or_upside_down_are_no_plate(shipped, scene, x, y):
    def sure_of(refiner, x, y):
        corners = np.multiply([[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]], (x, y)).ravel()
        verdict = Filters(0 * refiner.verdict.weights, np.array([10.0]))
        return replace(refiner, corners=Filters(0 * refiner.corners.weights, corners), verdict=verdict)

    model = replace(shipped, scout=sure_of(shipped.scout, x, y), judge=sure_of(shipped.judge, 1, 1))
    assert bool(lpd.Detector(model.file()).detect(scene)) == (x == y == 1)


def test_a_refiner_that_would_take_too_long_is_refused():
    small = random_refiner(Lens(32, 20, 1, 1))

    def with_wide_layers(count):
        shapes = [(256, 16), *[(256, 9 * 256)] * count, (16, 9 * 256), (32, 16 * 15 * 9)]
        return replace(small, layers=tuple((1, Filters(np.zeros(shape), np.zeros(shape[0]))) for shape in shapes))

    CoreRefiner(with_wide_layers(0))
    with pytest.raises(lpd.ModelError):
        CoreRefiner(with_wide_layers(1))


def test_a_crop_is_straightened_through_its_lens_and_normalised():
    def brightness(x, y):
        return 128 + 60 * np.sin(x / 9) + 50 * np.cos(y / 7)

    search, lens = Search(np.zeros(1, STAGE)), Lens(32, 20, 0.7, 0.9, 0.5, 1.1)
    search.scan(np.rint(brightness(np.arange(160) + 0.5, np.arange(120)[:, None] + 0.5)).astype(np.uint8))
    corners = np.array([[66, 50], [94, 56], [92, 68], [64, 62]], float)
    look = CoreRefiner(random_refiner(lens)).at_corners(search, corners)
    s, t = (np.arange(32) + 0.5) / 16 - 1, (np.arange(20)[:, None] + 0.5) / 10 - 1
    u, v = 0.7 * s + 0.5 * s**3, 0.9 * t + 1.1 * t**3
    seen = brightness(79 + 28 * u - 2 * v, 59 + 6 * u + 12 * v)
    seen -= seen[5:15].mean()
    expected = 64 + seen * 16 / (abs(seen[5:15]).mean() + 2)
    error = np.frombuffer(look.crop, np.uint8).reshape(20, 32) - expected.clip(0, 127)
    assert np.all(abs(error) <= 1.5 + 0.15 * abs(expected - 64))  # the gain is a whole number of sixteenths


def test_crc32():
    data = noise(1000).tobytes()
    assert lib.lpd_crc32(data, len(data)) == zlib.crc32(data)
