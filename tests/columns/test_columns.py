"""The `columns` pipeline: its stages against NumPy, and the shipped model as a user meets it."""

import itertools

import numpy as np
import pytest
from imgproc.test_edges import ISAS, Plane, acc, gradient, noise
from PIL import Image, ImageDraw

import lpd
from lpd._native import ffi, lib
from lpd.diagnose.explain import observe
from lpd.evaluate import evaluate, iou
from lpd.labels import read_folder
from lpd.model import read_model
from lpd.train import boosting
from lpd.train.columns.filters import SHAPES, TEN_FILTERS, drawing, lattice_size, ten_filters
from lpd.train.columns.model import Look, Model, Pairing, Voting, constant_stage, read_columns
from lpd.train.columns.probe import CANDIDATE, Probe

PAPER = Pairing(top_pixels=5, top_share=0, height_share=10, reach_share=450, least_aspect=200)
ACCEPTING = Model(looks=(Look(constant_stage(0, 0)),) * lib.LPD_LOOKS, threshold=0)


@pytest.fixture(scope="module")
def shipped():
    return read_columns(read_model("columns"))


@pytest.fixture(scope="module")
def columns():
    return lpd.Detector("columns")


def candidates_of(model, pixels, looks_done=0):
    """The candidates of each pass over the first level."""
    probe, passes = Probe(model), {}
    probe.search(
        pixels, {looks_done: lambda found: passes.update({(probe.work.level.step, getattr(probe.work, "pass")): found})}
    )
    return [passes.get((1, number), np.zeros(0, CANDIDATE)) for number in range(2)]


def boxes_of(candidates):
    return sorted(candidates["box"].tolist())


def reference_candidates(binary, rules):
    """Section 4.3 of the paper, and the geometric rejection of 4.4."""
    heights = np.pad((acc(binary) == 1) * acc(binary[::-1])[::-1], [(0, 0), (1, 1)])
    left, middle, right = heights[:, :-2], heights[:, 1:-1], heights[:, 2:]
    tops = (middle > left) & (middle >= right) & (middle >= rules.shortest) & (middle <= rules.tallest)
    found = []
    for (y, x, h), (y2, x2, h2) in itertools.permutations(np.c_[np.argwhere(tops), middle[tops]].tolist(), 2):
        width, height = x2 + 1 - x, max(y + h, y2 + h2) - min(y, y2)
        concurrent = (
            0 < 100 * (x2 - x) <= rules.reach_share * h
            and 100 * abs(y2 - y) <= 100 * rules.top_pixels + rules.top_share * h
            and 100 * abs(h2 - h) <= rules.height_share * h
        )
        if concurrent and 100 * width >= rules.least_aspect * height and width >= 10 and width * height >= 92:
            found.append([x, min(y, y2), width, height])
    return sorted(found)


@pytest.mark.parametrize("rules", [PAPER, Pairing()])
def test_concurrent_columns_are_paired(rules):
    pixels = np.zeros((120, 200), np.uint8)
    for x, y, height in np.random.default_rng(0).integers((0, 0, 4), (200, 120, 28), (130, 3)):
        pixels[y : y + height, x : x + 3] = 255
    expected = reference_candidates(gradient(pixels) > 0, rules)
    assert len(expected) > 30
    assert boxes_of(candidates_of(Model(False, False, False, rules), pixels)[0]) == expected


def two_edges():
    """A light rectangle, whose ends are the only columns."""
    pixels = np.zeros((80, 160), np.uint8)
    pixels[30:50, 40:110] = 255
    return pixels


def spans(candidates):
    return any(iou(box, (40, 30, 70, 20)) > 0.75 for box in candidates["box"].tolist())


def test_a_faint_gap_is_bridged():
    pixels = two_edges()
    pixels[:25, ::4] = pixels[:25, 1::4] = 110
    pixels[55:, ::4] = pixels[55:, 1::4] = 255  # with the stripes above, this puts Otsu's threshold at 110
    pixels[40, 40:110] = 100
    for bridge in False, True:
        assert spans(candidates_of(Model(bridge, False, False), pixels)[0]) == bridge


def test_a_slanted_column_is_followed():
    pixels = two_edges()
    for y in range(30, 50):
        pixels[y] = np.roll(pixels[y], (y - 40) // 2)
    for follow in False, True:
        assert spans(candidates_of(Model(False, follow, False), pixels)[0]) == follow


def test_a_relative_tolerance_grows_with_the_column():
    pixels = two_edges()
    pixels[:, 75:] = np.roll(pixels[:, 75:], 6, axis=0)
    pair = [39, 30, 71, 26]
    assert pair not in boxes_of(candidates_of(Model(pairing=PAPER), pixels)[0])
    assert pair in boxes_of(candidates_of(Model(pairing=Pairing()), pixels)[0])


def test_the_second_pass_finds_what_a_bright_grille_hides():
    pixels = two_edges() // 12
    pixels[60:, ::4] = pixels[60:, 1::4] = 255
    first, second = candidates_of(Model(), pixels)
    assert spans(second)
    assert not spans(first)
    assert not len(candidates_of(Model(second_pass=False), pixels)[1])


def reference_tones(luma):
    def compressed(v):
        return np.minimum(np.minimum(4 * v, v + 36), ((v + 1) // 2 + 127) // 2) // 2

    rows = np.pad(luma.astype(int), [(1, 1), (0, 0)], "edge")
    across, down = compressed(gradient(luma)), compressed(abs(rows[2:] - rows[:-2]))
    return np.array([luma // 4, across, down, np.minimum(across, down)])


def reference_cells(tones, look, box):
    """(tones, rows, columns) of twice the means."""

    def lines(start, length, inner, reach, margin, limit):
        away = np.floor(np.arange(1, margin + 1) * reach / margin + 0.5)
        inside = np.floor(np.arange(inner + 1) * length / inner + 0.5)
        return (start + np.concatenate([-away[::-1], inside, length + away])).clip(0, limit).astype(int)

    (x, y, width, height), lattice = box, lib.lpd_look_lattice(look)
    xs = lines(x, width, lattice.inner_columns, height, lattice.margin_columns, tones.shape[2])
    ys = lines(y, height, lattice.inner_rows, height * lattice.margin_share // 100, lattice.margin_rows, tones.shape[1])
    cells = [[tones[:, top:end, left:right] for left, right in zip(xs, xs[1:])] for top, end in zip(ys, ys[1:])]
    return np.array([[2 * c.mean((1, 2)) if c.size else np.zeros(4) for c in row] for row in cells]).transpose(2, 0, 1)


def core_features(isa, luma, look, boxes):
    kernels, plane = lib.lpd_kernels_named(isa.encode()), Plane(luma)
    edges, integral = ffi.new("lpd_edges *"), ffi.new("lpd_integral *")
    assert (
        lib.lpd_edges_start(edges, kernels, plane.c, 0)
        == lib.lpd_integral_build(integral, kernels, plane.c, edges)
        == 0
    )
    out = np.zeros((lib.lpd_look_features(look), lib.LPD_BLOCK), np.uint8)
    candidates = ffi.new("lpd_candidate[]", [(box, box, 3, 2) for box in boxes])
    lib.lpd_look_at(integral, kernels, look, candidates, len(boxes), ffi.from_buffer("uint8_t[]", out))
    lib.lpd_integral_release(integral)
    lib.lpd_release(ffi.addressof(edges, "memory"))
    return out[:, : len(boxes)].T


@pytest.mark.parametrize("isa", ISAS)
@pytest.mark.parametrize("look", range(lib.LPD_LOOKS))
@pytest.mark.parametrize("bright", [False, True])
def test_features_are_box_means_of_the_size_normalised_candidate(isa, look, bright):
    luma = np.full((200, 500), 255, np.uint8) if bright else noise(200, 500) // noise(200, 1, seed=1).clip(1, 9)
    largest = (80, 60, lib.LPD_WIDEST_BOX, lib.LPD_TALLEST_BOX) if look else (80, 60, 175, lib.LPD_TALLEST_COLUMN)
    boxes = [(50, 40, 61, 17), (0, 2, 30, 9), (470, 188, 30, 12), largest]
    (columns, rows), tones = lattice_size(look), reference_tones(luma)
    for box, features in zip(boxes, core_features(isa, luma, look, boxes)):
        cells, shapes = reference_cells(tones, look, box), features[:-5].reshape(-1, 4, rows, columns)
        for (width, height), got in zip(SHAPES, shapes):
            ys, xs = rows - height + 1, columns - width + 1
            means = np.mean([cells[:, y : y + ys, x : x + xs] for y in range(height) for x in range(width)], 0)
            error = got[:, :ys, :xs] - means
            assert -1 < error.min() <= error.max() <= 0.6 + np.log2(width * height) / 2  # each average rounds up
        measures = np.array([0, 12 * box[2] / box[3], 1.5 * box[3], 128 * 3 / box[3], 128 * 2 / box[3]])
        assert abs(features[-5:] - measures).max() < 1


@pytest.mark.parametrize(("name", "light"), [("upright edge", np.s_[:, :7]), ("level line", np.s_[1:3])])
def test_a_filter_answers_to_its_pattern(name, light):
    pattern = np.zeros((4, 10), np.uint8)
    pattern[light] = 252
    luma = np.pad(np.kron(pattern, np.ones((5, 6), np.uint8)), 30)
    (features,) = core_features("scalar", luma, 1, [(30, 30, 60, 20)]).astype(int)
    tone, first, second = TEN_FILTERS[name]
    columns, rows = lattice_size(1)
    mine = [
        features[a] - features[b]
        for a, b in ten_filters(1).tolist()
        if [divmod(f // (rows * columns), 4) for f in (a, b)] == [(SHAPES.index(x[:2]), tone) for x in (first, second)]
    ]
    assert max(mine) == (126 if "edge" in name else 63)


@pytest.mark.parametrize("look", range(lib.LPD_LOOKS))
def test_filters_stay_within_the_lattice(look):
    (columns, rows), rng = lattice_size(look), np.random.default_rng(0)
    ten = set(map(tuple, ten_filters(look).tolist()))
    assert len(TEN_FILTERS) == 10
    assert set(map(tuple, drawing(look, False)(rng, 3000).tolist())) <= ten
    more = drawing(look, True)(rng, 3000)
    assert len(set(map(tuple, more.tolist())) - ten) > 1000
    assert more.max() == lib.lpd_look_features(look) - 1
    boxes = np.append(more[more < lib.lpd_look_features(look) - 5], list(ten))
    shape, _, y, x = np.unravel_index(boxes, (len(SHAPES), 4, rows, columns))
    assert (np.c_[x, y] + np.array(SHAPES)[shape] <= (columns, rows)).all()


def test_a_look_scores_and_moves_as_the_trainer_does(shipped, scene):
    probe, before, passed = Probe(shipped), [], []

    def check(after):
        boxes, features = before.pop()
        sums, alive = boosting.score(shipped.looks[0].verdict, features)
        assert np.array_equal(after["score"], alive * (sums + 1 - shipped.looks[0].verdict["floors"][-1]))
        votes = np.array([boosting.score(side, features)[0] - 128 * len(side) for side in shipped.looks[0].sides])
        out = (votes.T / lib.LPD_VOTES_PER_SIDE).clip(-0.4, 2) * np.tile(boxes[:, 2:], 2)
        level = probe.work.level.plane
        ends = np.c_[boxes[:, :2] - out[:, :2], boxes[:, :2] + boxes[:, 2:] + out[:, 2:]]
        got = np.c_[after["box"][:, :2], after["box"][:, :2] + after["box"][:, 2:]]
        assert abs(got - ends.clip(0, [level.width, level.height] * 2))[alive].max(initial=0) < 0.51
        passed.append(alive)

    probe.search(scene, {0: lambda found: before.append((found["box"], probe.features(0, found))), 1: check})
    assert 0 < np.concatenate(passed).mean() < 1


@pytest.mark.parametrize("enclose", [False, True])
def test_agreeing_candidates_merge_into_their_mean_or_their_union(enclose):
    pixels = two_edges()
    pixels[30:50, 98:104] = 0
    model = ACCEPTING._replace(second_pass=False, voting=Voting(enclose, gain=1, bias=0))
    (plate,) = lpd.Detector(model.file(), max_size=39).detect(pixels)
    widths = [59, 65, 71]
    assert plate.box == pytest.approx((39, 30, max(widths) if enclose else np.mean(widths), 20), abs=0.02)
    weight = len(widths) * np.exp(model.voting.worth)
    assert plate.score == pytest.approx(weight / (1 + weight))


def test_a_pair_that_had_to_move_far_is_not_the_plate():
    widening = Look(constant_stage(0, 0), (np.repeat(constant_stage(63, 0), 2), *Look().sides[1:]))
    for least_iou, count in (0.35, 1), (0.55, 0):
        model = ACCEPTING.with_look(2, widening)._replace(voting=Voting(least_iou=least_iou))
        pixels = np.pad(two_edges(), [(0, 0), (60, 0)])
        assert len(lpd.Detector(model.file()).detect(pixels)) == count


def test_the_model_survives_being_read_and_written(shipped, scene):
    written = shipped.file()
    assert read_columns(written).file() == written
    assert lpd.Detector(written).detect(scene) == lpd.Detector("columns").detect(scene) != []


@pytest.mark.parametrize(
    "change",
    [
        {"second_pass": 2},
        {"pairing": Pairing(shortest=3)},
        {"pairing": Pairing(tallest=41)},
        {"pairing": Pairing(shortest=12, tallest=11)},
        {"pairing": Pairing(top_pixels=-1)},
        {"pairing": Pairing(reach_share=1201)},
        {"voting": Voting(worth=float("nan"))},
        {"voting": Voting(gain=-1)},
        {"looks": (Look(),) * 2},
    ],
)
def test_a_field_out_of_range_is_refused(change):
    with pytest.raises(lpd.ModelError):
        lpd.Detector(Model(**change).file())


def test_a_feature_beyond_its_look_is_refused():
    stages = constant_stage(0, 0)
    stages["ferns"]["tests"][..., 0] = lib.lpd_look_features(0)
    lpd.Detector(Model().with_look(1, Look(stages)).file())
    with pytest.raises(lpd.ModelError):
        lpd.Detector(Model().with_look(0, Look(stages)).file())


def page_of_text(size=(320, 240)):
    page = Image.new("L", size, 255)
    for y in range(0, size[1], 11):
        ImageDraw.Draw(page).text((0, y), "HB1048 ILT7 " * 9, 0)
    return np.asarray(page)


@pytest.mark.parametrize("vote", [0, 63])
@pytest.mark.parametrize(
    "pixels",
    [page_of_text(), np.tile(np.uint8([[0, 0, 0, 255, 255, 255] * 2 + [0] * 4] * 10 + [[0] * 16] * 2), (20, 20))],
)
def test_the_greediest_model_does_bounded_work_on_text_and_fences(pixels, vote):
    look = Look(constant_stage(1, 0), (np.repeat(constant_stage(vote, 0), 8),) * 4)
    model = ACCEPTING._replace(pairing=Pairing(4, 40, 8, 100, 100, 1200, 0), looks=(look,) * lib.LPD_LOOKS)
    first, _ = candidates_of(model, pixels, 2)
    assert pixels.size / 32 < len(first) <= pixels.size / 4 + 4096
    assert (first["looks_passed"] == 2).sum() <= 1024 + pixels.size / 128
    for x, y, width, height in (plate.box for plate in lpd.Detector(model.file()).detect(pixels)):
        assert 0 <= x < x + width <= 320
        assert 0 <= y < y + height <= 240


@pytest.mark.parametrize("scale", [0.4, 1, 3])
def test_it_finds_the_plate_at_any_size(columns, scene, scene_box, scale):
    picture = Image.fromarray(scene)
    best = columns.detect(picture.resize((int(picture.width * scale), int(picture.height * scale))))[0]
    assert iou(best.box, np.multiply(scene_box, scale)) > 0.6
    assert columns.threshold < best.score <= 1


def test_a_plate_is_found_below_a_page_of_text(columns, scene, scene_box):
    pixels = np.vstack([page_of_text((scene.shape[1], 160)), scene[..., 1]])
    assert any(iou(plate.box, np.add(scene_box, (0, 160, 0, 0))) > 0.6 for plate in columns.detect(pixels))


def test_it_honours_the_sizes(scene, scene_box):
    size = (scene_box[2] * scene_box[3]) ** 0.5
    for least, most, found in (0.75, 1.3, True), (1.5, 4, False), (0.3, 0.6, False):
        plates = lpd.Detector("columns", min_size=least * size, max_size=most * size).detect(scene)
        assert any(iou(plate.box, scene_box) > 0.5 for plate in plates) == found


@pytest.mark.parametrize(
    ("size", "min_size", "step"),
    [((320, 240), 8, 1), ((800, 600), None, 1), ((810, 600), None, 1.5), ((1280, 720), None, 2), ((1280, 720), 16, 1)],
)
def test_the_frame_is_shrunk_to_fit_but_never_enlarged(size, min_size, step):
    search = observe(lpd.Detector("columns", min_size=min_size), np.zeros(size[::-1], np.uint8))
    assert search.maps["luma"][0].step == step


def test_an_earlier_frame_leaves_no_trace(columns, scene):
    columns.detect(noise(700, 790))
    assert columns.detect(scene[:, :-37]) == lpd.Detector("columns").detect(scene[:, :-37]) != []


def test_real_pictures(columns, data):
    tally = evaluate(columns, read_folder(data / "val/china-ccpd")[:60])
    assert tally.recall() >= 0.95
    assert tally.false_per_image <= 0.25
