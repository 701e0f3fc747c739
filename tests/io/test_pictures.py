import io
import struct
import warnings
import zlib

import numpy as np
import pytest
from PIL import Image, ImageOps

import lpd
from lpd._io.pictures import picture_size, pillow_pixels, read_picture

DOWN, ACROSS = np.mgrid[:41, :63]
RGB = np.dstack([ACROSS * 4 + 7, DOWN * 6 + 9, (ACROSS + DOWN) * 2]).astype(np.uint8)
GREY = RGB[..., 0]


def png(width, height, depth, colour_type, rows):
    def chunk(kind, body):
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))

    header = struct.pack(">IIBBBBB", width, height, depth, colour_type, 0, 0, 0)
    pixels = zlib.compress(b"".join(b"\0" + row for row in rows), 1)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", pixels) + chunk(b"IEND", b"")


def encoded(format):
    buffer = io.BytesIO()
    Image.fromarray(RGB).save(buffer, format)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("name", "mode", "options", "tolerance"),
    [
        ("a.jpg", "RGB", {}, 2),
        ("a.JPEG", "RGB", {"progressive": True}, 2),
        ("cmyk.jpg", "CMYK", {}, 2),
        ("alpha.png", "RGBA", {}, 0),
        ("palette.png", "P", {"transparency": bytes([128] * 3)}, 5),
        ("a.bmp", "RGB", {}, 0),
        ("a.tif", "RGB", {"compression": "tiff_lzw"}, 0),
        ("a.webp", "RGB", {"lossless": True}, 0),
        ("really a png é.jpg", "RGB", {"format": "PNG"}, 0),
    ],
)
def test_colour_files(tmp_path, name, mode, options, tolerance):
    Image.fromarray(RGB).convert(mode, palette=1).save(str(tmp_path / name), **options)  # 1: adaptive
    with warnings.catch_warnings():
        warnings.simplefilter("error", UserWarning)
        pixels = read_picture(tmp_path / name)
    assert pixels.dtype == np.uint8
    assert np.abs(pixels.astype(int) - RGB).mean() <= tolerance


@pytest.mark.parametrize(("name", "mode"), [("a.pgm", "L"), ("a.png", "LA"), ("a.tif", "F"), ("a.tif", "I")])
def test_grey_files(tmp_path, name, mode):
    Image.fromarray(GREY).convert(mode).save(tmp_path / name)
    np.testing.assert_array_equal(read_picture(tmp_path / name), GREY)


@pytest.mark.parametrize("bits", [8, 10, 12, 14, 16])
@pytest.mark.parametrize(("colour_type", "bands"), [(0, 1), (4, 2), (2, 3), (6, 4)])
def test_16_bit_png_with_some_bits_used(tmp_path, bits, colour_type, bands):
    expected = RGB if bands > 2 else GREY[..., None]
    samples = expected.astype(np.uint16) << (bits - 8)
    if bands % 2 == 0:
        samples = np.dstack([samples, np.full(GREY.shape, 65535)])
    (tmp_path / "a.png").write_bytes(png(63, 41, 16, colour_type, [row.astype(">u2").tobytes() for row in samples]))
    pixels = np.atleast_3d(read_picture(tmp_path / "a.png"))
    np.testing.assert_array_equal(pixels, np.broadcast_to(expected, pixels.shape))
    with Image.open(io.BytesIO((tmp_path / "a.png").read_bytes())) as image:
        for _ in range(2):
            np.testing.assert_array_equal(np.atleast_3d(pillow_pixels(image)), pixels)


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("deflated", [False, True])
def test_12_bit_colour_in_a_tiff(tmp_path, order, deflated):
    pixels = (RGB.astype(int) << 4).astype(order + "u2").tobytes()
    pixels = zlib.compress(pixels) if deflated else pixels
    tags = {256: 63, 257: 41, 258: 16, 259: 8 if deflated else 1, 262: 2, 273: 122, 277: 3, 278: 41, 279: len(pixels)}
    header = (b"II" if order == "<" else b"MM") + struct.pack(order + "HIH", 42, 8, len(tags))
    entries = b"".join(struct.pack(order + "HHIHxx", tag, 3, 1, value) for tag, value in tags.items())
    (tmp_path / "a.tif").write_bytes(header + entries + bytes(4) + pixels)
    np.testing.assert_array_equal(read_picture(tmp_path / "a.tif"), RGB)


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "tif"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_orientation(tmp_path, orientation, suffix):
    # Pillow makes the stored pixels, by applying the inverse orientation: only 6 and 8 are not their own.
    upright, path = Image.fromarray(RGB), tmp_path / f"a.{suffix}"
    exif = Image.Exif()
    exif[0x0112] = {6: 8, 8: 6}.get(orientation, orientation)
    upright.info["exif"] = exif.tobytes()
    stored = Image.fromarray(np.asarray(ImageOps.exif_transpose(upright)))
    exif[0x0112] = orientation
    stored.save(path, **({"tiffinfo": {0x0112: orientation}} if suffix == "tif" else {"exif": exif.tobytes()}))
    assert picture_size(path) == (63, 41)
    assert np.abs(read_picture(path).astype(int) - RGB).mean() < 3
    with Image.open(path) as image:
        np.testing.assert_array_equal(pillow_pixels(image), read_picture(path))


@pytest.mark.parametrize("suffix", ["jpg", "png"])
def test_damaged_exif_does_not_lose_the_picture(tmp_path, suffix):
    Image.fromarray(RGB).save(tmp_path / f"a.{suffix}", exif=b"Exif\0\0not a TIFF header")
    assert read_picture(tmp_path / f"a.{suffix}").shape == RGB.shape


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (None, "No such file"),
        (b"", "empty"),
        (b"<html>404</html>", "not a picture"),
        (b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 99 99\n%%EndComments\nshowpage\n", "not a picture"),
        (encoded("JPEG")[:-200], "truncated"),
        (encoded("PNG")[:-60], "truncated"),
        (png(40000, 40000, 8, 0, [b""]), "limit is 178 megapixels"),
        (png(40000, 4000, 8, 0, [b""]), "limit is 32768 pixels a side"),
    ],
    ids=["missing", "empty", "text", "postscript", "cut jpeg", "cut png", "huge", "wide"],
)
def test_bad_files_name_the_file_and_the_cause(tmp_path, contents, cause):
    if contents is not None:
        (tmp_path / "car.jpg").write_bytes(contents)
    with pytest.raises(lpd.PictureError, match=rf"car\.jpg: .*{cause}"):
        read_picture(tmp_path / "car.jpg")


def test_128_megapixels_are_read_without_a_warning(tmp_path):
    (tmp_path / "a.png").write_bytes(png(16384, 8192, 1, 0, [bytes(2048)] * 8192))
    with warnings.catch_warnings():
        warnings.simplefilter("error", Image.DecompressionBombWarning)
        assert read_picture(tmp_path / "a.png").shape == (8192, 16384)
