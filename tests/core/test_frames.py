"""Reads each `lpd_image` back as the core would, and compares that with the pixels meant."""

import numpy as np
import pytest
from PIL import Image

import lpd
from lpd._native import ffi, lib
from lpd.frames import FORMATS, image_view

RGB = np.random.default_rng(0).integers(0, 256, (24, 36, 3), np.uint8)
GREY = RGB[..., 0].copy()
PACKED = {"gray": 1, "rgb": 3, "bgr": 3, "rgba": 4, "bgra": 4, "yuyv": 2}


def rows(pointer, stride, count, length):
    return np.array([np.frombuffer(ffi.buffer(pointer + y * stride, length), np.uint8) for y in range(count)])


def first_plane(image, depth):
    return rows(image.data, image.stride, image.height, image.width * depth).reshape(image.height, image.width, depth)


def points_into(image, array):
    return np.may_share_memory(np.frombuffer(ffi.buffer(image.data, 1), np.uint8), array)


def padded(plane, stride):
    return np.pad(plane, ((0, 0), (0, stride - plane.shape[1])), constant_values=99)


def noise(*shape):
    return np.random.default_rng(shape).integers(0, 256, shape, np.uint8)


@pytest.mark.parametrize(("depth", "code"), [(1, lib.LPD_GRAY), (3, lib.LPD_RGB), (4, lib.LPD_RGBA)])
def test_the_shape_implies_the_format(depth, code):
    for frame in noise(10, 12, depth), noise(10, 12, depth).squeeze():
        image, _owner = image_view(frame)
        assert image.format == code
        np.testing.assert_array_equal(first_plane(image, depth).ravel(), frame.ravel())


@pytest.mark.parametrize(
    ("view", "copied"),
    [
        (RGB, False),
        (RGB[3:20, 5:30], False),
        (RGB[::-1], False),
        (RGB[::2], False),
        (RGB[..., ::-1], False),
        (RGB[::-1, 4:, ::-1], False),
        (RGB[:, ::-1], True),
        (RGB[::2, ::2], True),
        (RGB[..., 1:2], True),
        (np.rot90(RGB), True),
        (np.asfortranarray(RGB), True),
        (np.broadcast_to(RGB[:1], RGB.shape), True),
    ],
)
def test_views(view, copied):
    image, _owner = image_view(view)
    seen = first_plane(image, view.shape[2])
    np.testing.assert_array_equal(seen[..., ::-1] if image.format == lib.LPD_BGR else seen, view)
    assert points_into(image, view) != copied


@pytest.mark.parametrize(("format", "depth"), PACKED.items())
@pytest.mark.parametrize("wrap", [bytes, bytearray, memoryview, np.ravel, lambda a: a.tobytes()[:-7], np.asarray])
def test_padded_rows(format, depth, wrap):
    pixels = noise(11, 14, depth)
    frame = wrap(padded(pixels.reshape(11, -1), 14 * depth + 7))
    image, _owner = image_view(frame, format, 14, 11, 14 * depth + 7)
    assert image.format == getattr(lib, f"LPD_{format.upper()}")
    np.testing.assert_array_equal(first_plane(image, depth), pixels)
    assert points_into(image, np.frombuffer(frame, np.uint8))


def test_yuyv_as_rows_of_bytes():
    np.testing.assert_array_equal(first_plane(image_view(GREY, "yuyv")[0], 2), GREY.reshape(24, 18, 2))


def check_planar(image, luma, chroma):
    np.testing.assert_array_equal(first_plane(image, 1)[..., 0], luma)
    for pointer, plane in zip(image.chroma, chroma):
        np.testing.assert_array_equal(rows(pointer, image.chroma_stride, *plane.shape), plane)


@pytest.mark.parametrize(("format", "planes"), [("i420", 2), ("nv12", 1)])
class TestPlanar:
    @pytest.mark.parametrize(("width", "height"), [(20, 12), (21, 13), (20, 13)])
    def test_tight_bytes(self, format, planes, width, height):
        luma, chroma = noise(height, width), noise(planes, (height + 1) // 2, (width + 1) // 2 * 2 // planes)
        image, _owner = image_view(luma.tobytes() + chroma.tobytes(), format, width, height)
        check_planar(image, luma, chroma)

    def test_padded_as_picamera2_gives_it(self, format, planes):
        luma, chroma = noise(14, 20), noise(planes, 7, 20 // planes)
        data = np.concatenate([padded(luma, 64).ravel(), *(padded(plane, 64 // planes).ravel() for plane in chroma)])
        for image, _owner in image_view(data.reshape(21, 64), format, 20), image_view(data, format, 20, 14, 64):
            check_planar(image, luma, chroma)
            assert points_into(image, data)

    def test_a_view_means_the_same_as_its_copy(self, format, planes):
        frame = noise(21, 20)
        view = padded(frame, 33)[:, :20]
        image, _owner = image_view(view, format)
        check_planar(image, frame[:14], frame[14:].reshape(planes, 7, -1))
        assert points_into(image, view)


def test_every_format_of_the_core_is_offered():
    assert {code for code, _ in FORMATS.values()} == set(ffi.typeof("lpd_format").elements)


@pytest.mark.parametrize(
    ("frame", "layout", "advice"),
    [
        (None, {}, "is None: pass a path"),
        ([[1, 2]], {}, "list.*pass a path"),
        (RGB / 255, {}, "float64.*uint8"),
        (GREY.astype(np.uint16), {}, "uint16.*uint8"),
        (np.uint8(3), {}, r"shape \(\)"),
        (RGB[None], {}, r"pass \(height, width\)"),
        (RGB.transpose(2, 0, 1), {}, r"shape \(3, 24, 36\)"),
        (RGB[..., :2], {}, "format='yuyv'"),
        (RGB, {"format": "BGR24"}, "pass one of gray, rgb"),
        (RGB, {"format": "gray"}, "is not gray"),
        (RGB, {"format": "bgra"}, r"pass \(height, width, 4\)"),
        (GREY, {"format": "bgr"}, r"pass \(height, width, 3\)"),
        (GREY[:22], {"format": "i420"}, r"height \* 3 / 2"),
        (GREY, {"width": 37}, "only 36x24"),
        (GREY, {"stride": 40}, "leave stride out"),
        (GREY[:1, :1], {}, "1x1: .*too small"),
        (GREY[:0], {}, "too small"),
        (GREY[:0], {"format": "i420"}, "too small"),
        (np.broadcast_to(np.uint8(0), (10**6, 10**6)), {}, "too large"),
        (Image.fromarray(RGB), {"format": "bgr"}, "leave out format"),
        (b"\xff\xd8\xff", {}, "need format, width and height"),
        (bytes(99), {"format": "gray", "width": 10, "height": 10}, "takes 100 bytes.* has 99"),
        (bytes(300), {"format": "gray", "width": 10, "height": 10}, "takes 100 bytes.* has 300"),
        (bytes(100), {"format": "nv12", "width": 10, "height": 10}, "takes 150 bytes"),
        (bytes(300), {"format": "rgb", "width": 10, "height": 10, "stride": 10}, "stride is in bytes"),
        (bytes(100), {"format": "gray", "width": 10, "height": 10, "stride": -10}, "stride must be"),
        (bytes(100), {"format": "gray", "width": 10, "height": 10, "stride": 2**70}, "stride must be"),
        (bytes(100), {"format": "gray", "width": 10.0, "height": 10}, "width must be"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_frames_say_what_to_pass(frame, layout, advice):
    with pytest.raises(lpd.FrameError, match=advice):
        image_view(frame, **layout)
