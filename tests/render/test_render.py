"""The scene renderer: its geometry against what the pixels show, and its promises to the trainer."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from lpd.labels import Label, Picture
from lpd.train import render
from lpd.train.render import Kind, Mark, Sprite, Stock, camera, lettering, tiles, views
from lpd.train.render.scene import box_corners, carry, rectangle, roll_of, sides, size_of
from lpd.train.render.stock import Source
from lpd.train.render.styles import GREEN

MAKERS = [render.real_tile, render.rendered_tile, render.decoy_tile, render.lookalike_tile, render.street]
SEAT = (170, 140, 80, 24)


def save(folder, name, labels=(), size=(400, 300), complete=True):
    """Mid-grey noise, with white and black stripes in every labelled box."""
    pixels = np.random.default_rng(0).integers(90, 130, size[::-1], dtype=np.uint8)
    for x, y, width, height in (label.box for label in labels):
        pixels[y : y + height, x : x + width] = np.arange(width) // 6 % 2 * 255
    folder.mkdir(exist_ok=True)
    Image.fromarray(pixels).save(folder / name)
    return Picture(folder / name, tuple(labels), complete)


@pytest.fixture(scope="module")
def stocks(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pictures")
    car = save(folder, "car.png", [Label(SEAT), Label((4, 270, 60, 26)), Label((300, 20, 12, 6))])
    close_up = save(folder, "close.png", [Label((3, 3, 54, 14))], (60, 20))
    lane = save(folder, "lane.png")
    return {"full": Stock([car, lane]), "tiny": Stock([close_up]), "plate-free": Stock([lane]), "empty": Stock([])}


def coverage(corners, shape, fine=8):
    """Each pixel's share inside clockwise corners, by testing sample points against the four edges."""
    ys, xs = (np.mgrid[: shape[0] * fine, : shape[1] * fine] + 0.5) / fine
    inside = np.ones(xs.shape, bool)
    for (x0, y0), (x1, y1) in zip(corners, np.roll(corners, -1, axis=0)):
        inside &= (x1 - x0) * (ys - y0) >= (y1 - y0) * (xs - x0)
    return inside.reshape(shape[0], fine, shape[1], fine).mean(axis=(1, 3))


def assert_fills(shown, corners, tolerance=0.1):
    """The bright shape's centre and outline are the corners', to `tolerance` pixels."""
    expected = coverage(corners, shown.shape)
    for axis in np.indices(shown.shape):
        assert abs(np.average(axis, weights=shown) - np.average(axis, weights=expected)) < tolerance
    perimeter = np.linalg.norm(corners - np.roll(corners, 1, axis=0), axis=1).sum()
    assert abs(shown.sum() - expected.sum()) / perimeter < tolerance
    assert abs(shown - expected).max() < 0.5


@pytest.mark.parametrize("seed", range(12))
def test_a_pasted_sprite_lands_on_its_corners(seed):
    rng = np.random.default_rng(seed)
    image = Image.new("RGBA", (230, 80), "black")
    image.paste("white", (9, 5, 209, 55))
    corners = box_corners((-30, -9, 30, 9)) @ views.rotation(rng.uniform(-30, 30)).T + rng.uniform(48, 52, (4, 2))
    picture = np.zeros((100, 100), np.float32)
    render.paste(picture, Sprite(image, (9, 5, 209, 55)), corners)
    assert_fills(picture / 255, corners)


@pytest.mark.parametrize("seed", range(30))
def test_marks_follow_the_pixels_through_a_view(seed):
    rng = np.random.default_rng(seed)
    image = Image.new("L", (701, 503))
    image.paste(255, (300, 200, 461, 251))
    source = Source(image, [Mark(box_corners((300, 200, 461, 251)), Kind.BOX)], True)
    view = views.view_around(rng, source, source.marks[0].corners, views.random_pose(rng) * rng.uniform(0.17, 0.45))
    assert_fills(views.resample(source, view) / 255, view.carry(source.marks)[0].corners, 0.15)


@pytest.mark.parametrize("holder", ["none", "rim", "strip"])
def test_the_inner_box_is_the_plate_without_its_holder(holder):
    style = render.Style("free", 4.0, (0, 255, 0), (0, 255, 0), (), holder=holder)
    for seed in range(10):
        sprite = render.draw_plate(np.random.default_rng(seed), style)
        pixels = np.asarray(sprite.image).astype(int)
        ys, xs = np.nonzero(pixels[..., 1] - pixels[..., 0] > 50)
        assert (xs.min(), ys.min(), xs.max() + 1, ys.max() + 1) == sprite.inner


def test_blurs_do_not_move_things():
    rng = np.random.default_rng(0)
    dot = np.zeros((21, 25), np.float32)
    dot[10, 12] = 1
    for amount in np.linspace(0.4, 1.6, 20).tolist():
        for blurred in camera._blur(dot, amount), camera._motion_blur(rng, dot, 4 * amount):
            assert blurred.sum() == pytest.approx(1, abs=1e-5)
            np.testing.assert_allclose(blurred, blurred[::-1, ::-1], atol=1e-6)


def test_views_end_where_the_source_ends():
    rng = np.random.default_rng(0)
    source = Source(Image.new("L", (300, 200), 200), [], True)
    for _ in range(200):
        x, y = rng.uniform(2, 238), rng.uniform(2, 178)
        pose = views.random_pose(rng) * rng.uniform(0.5, 1.2)
        around = views.view_around(rng, source, box_corners((x, y, x + 60, y + 20)), pose)
        for view in around, views.view_within(rng, source, pose, 20000):
            assert views.resample(source, view).min() >= 199


def test_fine_detail_is_filtered_and_not_aliased():
    rng = np.random.default_rng(0)
    source = Source(Image.fromarray((np.indices((600, 800)).sum(axis=0) % 2 * 255).astype(np.uint8)), [], True)
    for _ in range(20):
        view = views.view_around(rng, source, box_corners((340, 280, 460, 320)), views.random_pose(rng) * 0.27)
        assert views.resample(source, view).std() < 8


@pytest.mark.parametrize(
    ("linear", "shift", "kinds"),
    [
        (np.eye(2), (-10, 0), [Kind.BOX]),
        (np.eye(2), (-40, 0), [Kind.IGNORED]),
        (np.eye(2), (-70, 0), []),
        (np.eye(2) * 0.3, (0, 0), [Kind.IGNORED]),
        (np.diag([-1, 1]), (80, 0), [Kind.BOX]),
        (views.rotation(90), (50, 0), [Kind.IGNORED]),
        (views.rotation(-90), (0, 80), [Kind.IGNORED]),
        (views.rotation(180), (80, 50), [Kind.IGNORED]),
    ],
)
def test_cut_small_and_turned_plates_are_ignored(linear, shift, kinds):
    marks = carry([Mark(box_corners((0, 0, 60, 20)), Kind.BOX)], linear, np.array(shift), 100, 100)
    assert [mark.kind for mark in marks] == kinds
    for corners, _ in marks:
        np.testing.assert_allclose(corners, box_corners((*corners.min(axis=0), *corners.max(axis=0))), atol=1e-4)


@pytest.mark.parametrize("name", ["full", "tiny", "plate-free", "empty"])
@pytest.mark.parametrize("make", MAKERS)
def test_scenes_keep_their_promises(stocks, name, make):
    rng = np.random.default_rng(1)
    for _ in range(25):
        pixels, marks, complete = make(rng, stocks[name])
        assert pixels.dtype == np.uint8 and pixels.ndim == 2 and pixels.flags.c_contiguous and complete
        assert pixels.size <= 640 * 480
        for corners, _ in marks:
            assert corners.dtype == np.float32 and corners.shape == (4, 2)
            across, down = corners[1] - corners[0], corners[3] - corners[0]
            assert across[0] > 0 and across[0] * down[1] > across[1] * down[0]
        if make is not render.street:
            wanted = {render.real_tile: [Kind.BOX, Kind.EXACT], render.rendered_tile: [Kind.EXACT]}
            assert marks[0].kind in wanted.get(make, [Kind.DECOY])
            assert 14.99 < size_of(marks[0].corners) < 64.01


@pytest.mark.parametrize("make", MAKERS)
def test_the_seed_decides_the_scene(stocks, make):
    first, again, other = (make(np.random.default_rng(seed), stocks["full"]).pixels for seed in (3, 3, 4))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_the_real_plate_is_erased(tmp_path):
    source = Stock([save(tmp_path, "car.png", [Label(SEAT)])]).host(np.random.default_rng(0), 15).source
    view = views.View(views.rotation(10), np.array([-80.0, -130.0]), 200, 110)
    assert np.ptp(views.resample(source, view)) > 240
    assert np.ptp(views.resample(source, view, (168, 138, 252, 166))) < 50


def test_effects_never_wipe_out_the_subject():
    rng = np.random.default_rng(0)
    pixels = np.full((64, 96), 200, np.float32)
    pixels[26:38, 30:66] += np.arange(36) // 3 % 2 * 30
    for _ in range(300):
        scene = camera.photograph(rng, pixels, [Mark(box_corners((30, 26, 66, 38)), Kind.EXACT)], True)
        left, top = scene.marks[0].corners[0].astype(int)
        assert scene.pixels[max(0, top) : top + 12, max(0, left) : left + 36].std() > 2


def test_labels_become_marks_of_their_kind(tmp_path):
    corners = ((20, 20), (80, 22), (80, 42), (20, 40))
    labels = [
        Label(SEAT),
        Label((20, 20, 60, 22), corners),
        Label((9, 99, 50, 20), None, True),
        Label((0, 200, 40, 20)),
        Label((0, 240, 9, 20)),
    ]
    pictures = [save(tmp_path / "set", "car.png", labels)]
    for loose, kind in ((), Kind.BOX), ([tmp_path], Kind.LOOSE):
        marks = Stock(pictures, loose).complete(np.random.default_rng(0)).marks
        assert [mark.kind for mark in marks] == [kind, Kind.EXACT, Kind.IGNORED, Kind.LOOSE, Kind.IGNORED]


def test_a_lookalike_is_a_decoy_and_never_a_plate(tmp_path):
    badge = replace(save(tmp_path, "badge.png", [Label(SEAT)]), labels=(), lookalike=SEAT)
    stock, rng = Stock([badge]), np.random.default_rng(0)
    assert stock.host(rng, 0) is None
    assert np.array_equal(stock.lookalike(rng).mark.corners, box_corners((170, 140, 250, 164)))
    assert {mark.kind for _ in range(20) for mark in render.lookalike_tile(rng, stock).marks} == {Kind.DECOY}


def test_a_tile_of_a_sliver_is_large_enough_to_search(tmp_path):
    stock = Stock([replace(save(tmp_path, "strip.png", size=(300, 9)), lookalike=(20, 1, 260, 7))])
    rng = np.random.default_rng(0)
    assert min(min(render.lookalike_tile(rng, stock).pixels.shape) for _ in range(100)) == 8


def test_a_leaning_pose_makes_two_row_plates_taller_than_wide():
    rng = np.random.default_rng(0)
    poses = [views.leaning_pose(rng) for _ in range(500)]
    assert np.allclose(abs(np.linalg.det(poses)), 1)
    marks = [carry([Mark(rectangle(0, 0, 30, 1.5), Kind.EXACT)], pose, np.full(2, 99), 200, 200)[0] for pose in poses]
    kept = [mark.corners for mark in marks if mark.is_plate]
    assert sum(np.less(*sides(corners)) and abs(roll_of(corners)) > 15 for corners in kept) > 75


def test_streets_come_from_incomplete_pictures_only_when_asked(tmp_path):
    stock, rng = Stock([save(tmp_path, "car.png", [Label(SEAT)], complete=False)]), np.random.default_rng(0)
    assert not render.real_tile(rng, stock).complete
    assert all(mark.kind != Kind.BOX for _ in range(20) for mark in render.street(rng, stock).marks)
    assert not render.street(rng, stock, complete=False).complete


def test_a_neighbour_is_marked_where_it_is_copied():
    rng, corners = np.random.default_rng(0), box_corners((80, 50, 120, 66))
    for _ in range(20):
        pixels = coverage(corners, (120, 200), 1).astype(np.float32)
        first, second = tiles._with_neighbour(rng, pixels, [Mark(corners, Kind.EXACT)])
        assert np.array_equal(pixels, coverage(first.corners, (120, 200), 1) + coverage(second.corners, (120, 200), 1))


def test_repainting_changes_the_plate_alone_and_keeps_its_text():
    rng, gains = np.random.default_rng(0), []
    before = np.full((64, 96), 90, np.float32)
    before[:8], before[26:38, 30:66] = 230, 200 - (np.arange(36) % 4 == 0) * 120
    for _ in range(40):
        camera.repaint(rng, after := before.copy(), box_corners((30, 26, 66, 38)))
        gains.append((after[30, 33] - after[30, 34]) / 120)
        after[26:38, 30:66] = before[26:38, 30:66]
        np.testing.assert_allclose(after, before, atol=0.01)
    assert min(gains) < 0 < max(gains) and min(map(abs, gains)) > 0.15


def test_a_varied_folder_outweighs_one_camera(tmp_path):
    varied = [save(tmp_path / "varied", f"{n}.png", [Label(SEAT)], (401 + n, 300)) for n in range(12)]
    fixed = [save(tmp_path / "fixed", "0.png", [Label(SEAT)])] * 24
    stock, rng = Stock(varied + fixed), np.random.default_rng(0)
    assert np.mean([stock.host(rng, tiles.SIZES[0]).source.image.width > 400 for _ in range(2000)]) > 0.5


def test_plate_families_can_be_chosen_and_left_out():
    rng = np.random.default_rng(0)

    def green_with_rows(style):
        return np.abs(np.subtract(style.paper, GREEN)).max() < 10 and style.aspect < 2.7

    assert green_with_rows(min((render.random_style(rng, "green-two-row") for _ in range(5)), key=lambda s: s.paper))
    styles = [render.random_style(rng, without=["green-two-row"]) for _ in range(2000)]
    assert {style.family for style in styles} == set(render.FAMILIES) - {"green-two-row"}
    assert not any(map(green_with_rows, styles))
    with pytest.raises(ValueError, match="no plate family is called 'lunar'"):
        render.random_style(rng, without=["lunar"])


@pytest.fixture
def system_fonts(monkeypatch):
    """The other tests see none."""
    monkeypatch.setattr(lettering, "FONT_FOLDER", Path("/usr/share/fonts"))
    monkeypatch.setattr(lettering, "_installed", lettering._installed.__wrapped__)


def test_no_installed_font_is_needed(request, stocks):
    assert not lettering._installed(lettering.ANY_FONTS)
    for family in render.FAMILIES:
        assert render.rendered_tile(np.random.default_rng(0), stocks["full"], family).marks[0].kind == Kind.EXACT
    without_fonts, _ = render.demo_scene(np.random.default_rng(0), 320, 240)
    request.getfixturevalue("system_fonts")
    assert np.array_equal(without_fonts, render.demo_scene(np.random.default_rng(0), 320, 240)[0])


@pytest.mark.parametrize("key", [key for key, script in lettering.SCRIPTS.items() if script.fonts])
def test_fonts_hold_the_letters_asked_of_them(key, system_fonts):
    letters, names, reference = lettering.SCRIPTS[key]
    fonts = lettering._installed(names)
    if not fonts:
        pytest.skip(f"none of {names} is installed")
    for font in fonts:
        missing = lettering._glyph(font, 0, reference, "\uffff")
        assert not [c for c in letters if np.array_equal(lettering._glyph(font, 0, reference, c), missing)], font


def test_the_demo_shows_a_plate_at_its_corners():
    picture, (corners,) = render.demo_scene(np.random.default_rng(0), 400, 300)
    assert picture.shape == (300, 400, 3) and picture.dtype == np.uint8
    plate = picture[coverage(corners, (300, 400), 1) == 1].mean(axis=1)
    assert (plate > 180).mean() > 0.3 and (plate < 90).mean() > 0.1


def test_the_command_saves_the_demo(tmp_path):
    command = [sys.executable, "-m", "lpd.train.render"]
    subprocess.run([*command, tmp_path / "car.png", "--seed", "2"], check=True)
    assert np.array_equal(Image.open(tmp_path / "car.png"), render.demo_scene(np.random.default_rng(2))[0])
    failed = subprocess.run([*command, tmp_path / "missing" / "car.jpg"], capture_output=True, text=True)
    assert failed.returncode == 2 and "cannot draw" in failed.stderr
