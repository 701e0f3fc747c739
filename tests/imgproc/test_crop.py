"""lpd.crop, against slices and Pillow's warp."""

import numpy as np
import pytest
from PIL import Image, ImageFilter, ImageTransform

import lpd

NOISE = np.random.default_rng(0).integers(30, 220, (100, 140, 3), np.uint8)
CORNERS = [(30, 40), (110, 40), (110, 60), (30, 60)]


def test_an_upright_plate_is_its_own_pixels_and_a_turned_one_is_turned_back():
    plate = lpd.Plate((30, 40, 80, 20), CORNERS, 0, 1)
    np.testing.assert_array_equal(lpd.crop(NOISE, plate), NOISE[40:60, 30:110])
    np.testing.assert_array_equal(lpd.crop(NOISE[..., 1], plate), NOISE[40:60, 30:110, 1])
    turned = [(y, 140 - x) for x, y in CORNERS]
    np.testing.assert_array_equal(lpd.crop(np.rot90(NOISE), turned), NOISE[40:60, 30:110])


@pytest.mark.parametrize("seed", range(5))
def test_a_slanted_plate_agrees_with_pillow(seed):
    corners = CORNERS + np.random.default_rng(seed).uniform(-8, 8, (4, 2))
    picture = Image.fromarray(NOISE).filter(ImageFilter.GaussianBlur(2))  # the two cubic filters differ on fine detail
    quad = ImageTransform.QuadTransform(corners[[0, 3, 2, 1]].ravel().tolist())
    expected = np.asarray(picture.transform((64, 24), quad, resample=Image.Resampling.BICUBIC), int)
    difference = lpd.crop(picture, corners, size=(64, 24)) - expected
    assert np.abs(difference).max() <= 3 and np.abs(difference).mean() < 1


@pytest.mark.parametrize("format", ["rgb", "bgr", "rgba", "bgra", "i420", "nv12", "yuyv"])
def test_every_format_gives_the_same_rgb(format):
    rgb = NOISE[:12, :16].repeat(2, 0).repeat(2, 1)
    full = np.asarray(Image.fromarray(rgb).convert("YCbCr"), float)
    limited = np.rint((full - (0, 128, 128)) * (219, 224, 224) / 255 + (16, 128, 128))
    y, u, v = limited.astype(np.uint8).transpose(2, 0, 1)
    pairs = np.dstack([u[:, ::2], v[:, ::2]]).reshape(24, 32)
    frame = {
        "rgb": rgb[::-1].copy()[::-1],
        "bgr": rgb[..., ::-1].copy(),
        "rgba": np.dstack([rgb, y]),
        "bgra": np.dstack([rgb[..., ::-1], y]),
        "i420": np.vstack([y, u[::2, ::2].reshape(6, 32), v[::2, ::2].reshape(6, 32)]),
        "nv12": np.vstack([y, pairs[::2]]),
        "yuyv": np.dstack([y, pairs]),
    }[format]
    picture = lpd.crop(frame, [(5, 3), (32, 3), (32, 24), (5, 24)], format=format)
    assert np.abs(picture.astype(int) - rgb[3:, 5:]).max() <= (4 if format in ("i420", "nv12", "yuyv") else 0)


def test_what_lies_outside_the_frame_is_black():
    picture = lpd.crop(NOISE, np.subtract(CORNERS, (40, 45)))
    np.testing.assert_array_equal(picture, np.pad(NOISE[:15, :70], ((5, 0), (10, 0), (0, 0))))


@pytest.mark.parametrize("plate", [None, "plate", (30, 40, 80, 20), CORNERS[:3], [(np.nan, 0)] * 4, [(1e300, 0)] * 4])
def test_bad_corners_are_refused(plate):
    with pytest.raises(lpd.OptionError, match="four"):
        lpd.crop(NOISE, plate)


@pytest.mark.parametrize("size", [(0, 5), (2.5, 5), 7, (10**6, 10**6)])
def test_a_bad_size_is_refused(size):
    with pytest.raises(lpd.OptionError, match="size"):
        lpd.crop(NOISE, CORNERS, size=size)
