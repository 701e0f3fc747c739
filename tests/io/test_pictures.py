import io
import struct
import sys
import warnings
import zlib
from fractions import Fraction

import numpy as np
import PIL
import pytest
from PIL import Image, ImageOps

import lpd
from lpd._io.picture_file import PictureFile
from lpd._io.pictures import picture_size, pillow_pixels, read_picture
from lpd.turning import Orientation

DOWN, ACROSS = np.mgrid[:41, :63]
RGB = np.dstack([ACROSS * 4 + 7, DOWN * 6 + 9, (ACROSS + DOWN) * 2]).astype(np.uint8)
GREY = RGB[..., 0]


def png(width, height, depth, colour_type, rows, interlaced=False):
    def chunk(kind, body):
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))

    header = struct.pack(">IIBBBBB", width, height, depth, colour_type, 0, 0, interlaced)
    pixels = zlib.compress(b"".join(b"\0" + row for row in rows), 1)
    chunks = (b"IHDR", header), (b"tEXt", b"Title\0gate"), (b"IDAT", pixels[:9]), (b"IDAT", pixels[9:]), (b"IEND", b"")
    return b"\x89PNG\r\n\x1a\n" + b"".join(chunk(*entry) for entry in chunks)


def deep_png(samples):
    colour_type = 2 if samples.ndim == 3 else 0
    return png(*samples.shape[1::-1], 16, colour_type, [row.astype(">u2").tobytes() for row in samples])


def tiff(samples, deflated=False, planar=False, orientation=1):
    """A TIFF in the samples' own type and byte order, with a strip for each plane."""
    order = ">" if samples.dtype.byteorder == ">" else "<"
    height, width, bands = np.atleast_3d(samples).shape
    strips = [plane.tobytes() for plane in (samples.transpose(2, 0, 1) if planar else [samples])]
    strips = [zlib.compress(strip) for strip in strips] if deflated else strips
    lengths = [len(strip) for strip in strips]
    tags = {256: [width], 257: [height], 258: [8 * samples.itemsize] * bands, 259: [8 if deflated else 1]}
    tags |= {262: [2 if bands == 3 else 1], 273: [8 + sum(lengths[:i]) for i in range(len(strips))]}
    tags |= {274: [orientation], 277: [bands], 278: [height], 279: lengths, 284: [1 + planar]}
    tags |= {339: [3 if samples.dtype.kind == "f" else 1]}
    body, entries = b"".join(strips), b""
    for tag, values in tags.items():
        field = struct.pack(f"{order}{len(values)}H", *values)
        if len(field) > 4:
            field, body = struct.pack(order + "I", 8 + len(body)), body + field
        entries += struct.pack(order + "HHI4s", tag, 3, len(values), field)
    header = (b"II" if order == "<" else b"MM") + struct.pack(order + "HI", 42, 8 + len(body))
    return header + body + struct.pack(order + "H", len(tags)) + entries + bytes(4)


def stored(upright, orientation):
    """Pillow makes the stored pixels, by applying the inverse orientation: only 6 and 8 are not their own."""
    image = Image.fromarray(upright)
    image.info["exif"] = exif({6: 8, 8: 6}.get(orientation, orientation))
    return np.asarray(ImageOps.exif_transpose(image))


def exif(orientation):
    tags = Image.Exif()
    tags[0x0112] = orientation
    return tags.tobytes()


@pytest.fixture
def read(tmp_path):
    """Reads a file's contents by path, and checks that its size and its Pillow image agree."""

    def read(contents):
        path = tmp_path / "picture"
        path.write_bytes(contents)
        pixels = read_picture(path)
        assert picture_size(path) == pixels.shape[1::-1]
        with Image.open(path) as image:
            for _ in range(2):
                np.testing.assert_array_equal(pillow_pixels(image), pixels)
        return pixels

    return read


def encoded(format, pixels=RGB, mode=None, **options):
    buffer = io.BytesIO()
    Image.fromarray(pixels).convert(mode).save(buffer, format, **options)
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
def test_16_bit_png_with_some_bits_used(read, bits, colour_type, bands):
    expected = RGB if bands > 2 else GREY[..., None]
    samples = expected.astype(np.uint16) << (bits - 8)
    if bands % 2 == 0:
        samples = np.dstack([samples, np.full(GREY.shape, 65535)])
    pixels = np.atleast_3d(read(png(63, 41, 16, colour_type, [row.astype(">u2").tobytes() for row in samples])))
    np.testing.assert_array_equal(pixels, np.broadcast_to(expected, pixels.shape))


@pytest.mark.parametrize(("bits", "white"), [(8, 65535), (10, 65535), (12, 65535), (16, 65535), (9, 511), (10, 1023)])
@pytest.mark.parametrize("plain", [False, True])
def test_deep_colour_ppm(read, bits, white, plain):
    if tuple(map(int, PIL.__version__.split(".")[:2])) < (9, 3):
        pytest.skip("this Pillow refuses such files")
    samples = RGB.astype(int) << (bits - 8)
    body = " ".join(map(str, samples.flat)).encode() if plain else samples.astype(">u2").tobytes()
    contents = f"P{3 if plain else 6}\n# by 1 camera\n63 41\n{white}\n".encode() + body
    np.testing.assert_array_equal(read(contents), RGB)
    with pytest.raises(lpd.PictureError, match="truncated"):
        read(contents[:-600])


@pytest.mark.parametrize("format", ["jpeg2000", "sgi"])
def test_deep_colour_that_pillow_misreads_is_refused(read, format):
    av = pytest.importorskip("av")
    frame = av.VideoFrame.from_ndarray(RGB.astype(np.uint16) << 2, "rgb48le")
    encoder = av.CodecContext.create(format, "w")
    encoder.width, encoder.height, encoder.pix_fmt, encoder.time_base = 63, 41, "rgb48le", Fraction(1)
    with pytest.raises(lpd.PictureError, match="more than 8 bits"):
        read(b"".join(map(bytes, encoder.encode(frame) + encoder.encode(None))))
    np.testing.assert_array_equal(read(encoded(format.upper())), RGB)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("turn", [(0, False), (90, False), (270, True)])
@pytest.mark.parametrize("shown", [GREY, RGB], ids=["grey", "colour"])
def test_a_jpeg_s_luma_and_crops_are_those_of_its_upright_pixels(tmp_path, orientation, turn, shown):
    (tmp_path / "a.jpg").write_bytes(encoded("JPEG", stored(shown, orientation), exif=exif(orientation), quality=98))
    file, whole = PictureFile(tmp_path / "a.jpg", Orientation(*turn)), lpd.turn(tmp_path / "a.jpg", *turn)
    means = np.asarray(Image.fromarray(lpd.turn(shown, *turn)).convert("L"), int)
    assert np.abs(file.luma() - means).max() <= 4
    corners = (5.2, 7.1), (33.3, 3.6), (35.7, 21.4), (-2.1, 25.9)
    assert np.abs(file.crop(corners).astype(int) - lpd.crop(whole, corners)).max() <= 1


def test_interlaced_10_bit_colour(read):
    samples = (RGB.astype(int) << 2).astype(">u2")
    passes = (0, 8, 0, 8), (0, 8, 4, 8), (4, 8, 0, 4), (0, 4, 2, 4), (2, 4, 0, 2), (0, 2, 1, 2), (1, 2, 0, 1)
    rows = [row.tobytes() for top, down, left, across in passes for row in samples[top::down, left::across]]
    np.testing.assert_array_equal(read(png(63, 41, 16, 2, rows, interlaced=True)), RGB)


@pytest.mark.parametrize("clean", [GREY, RGB], ids=["grey", "colour"])
@pytest.mark.parametrize("bits", [8, 10, 12, 14])
@pytest.mark.parametrize(
    ("where", "value"),
    [(np.s_[0, 0], 65535), (np.s_[9:11, 9:11], 40000), (np.s_[:, 7], 20000), (np.s_[2:9, 2:30], 65535)],
    ids=["pixel", "cluster", "column", "caption"],
)
def test_hot_pixels_are_white_and_change_no_others(read, clean, bits, where, value):
    samples, expected = clean.astype(np.uint16) << (bits - 8), clean.copy()
    samples[where], expected[where] = value, 255
    np.testing.assert_array_equal(read(deep_png(samples)), expected)


@pytest.mark.parametrize("value", [9.5, 1e30, np.inf])
def test_a_hot_pixel_among_floats(read, value):
    samples, expected = GREY.astype(np.float32) / 255, GREY.copy()
    samples[5, 5], expected[5, 5] = value, 255
    np.testing.assert_array_equal(read(tiff(samples)), expected)


def test_a_small_plate_in_the_dark_is_not_taken_for_hot_pixels(read):
    night = np.full((720, 1280), 3, np.uint8)
    night[300:308, 600:630] = 200
    night[302:306, 606:630:3] = 90
    np.testing.assert_array_equal(read(deep_png(night.astype(np.uint16) * 257)), night)


@pytest.mark.parametrize("kind", ["u1", "<u2", ">u2"])
@pytest.mark.parametrize("deflated", [False, True])
@pytest.mark.parametrize("planar", [False, True])
def test_colour_tiffs(read, kind, deflated, planar):
    contents = tiff((RGB.astype(int) * (1 if kind == "u1" else 257)).astype(kind), deflated, planar)
    if planar and (PIL.__version__.startswith("8.1.") if deflated else kind != "u1"):
        with pytest.raises(lpd.PictureError, match=r"planar .*TIFF\. Save it as a PNG"):
            read(contents)
    else:
        np.testing.assert_array_equal(read(contents), RGB)


@pytest.mark.parametrize(
    ("contents", "kind"),
    [
        (tiff(RGB.astype(np.uint16) << 4), "14 bits or fewer"),
        (tiff(GREY.astype(">f4"), deflated=True), "big-endian"),
        (encoded("TIFF", mode="YCbCr", compression="tiff_lzw", tiffinfo={274: 3}), "rotated YCbCr"),
    ],
    ids=["12 bits", "floats", "YCbCr"],
)
def test_tiffs_that_pillow_misreads_are_refused(read, contents, kind):
    with pytest.raises(lpd.PictureError, match=kind):
        read(contents)


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_orientation(read, orientation, format):
    pixels = read(encoded(format, stored(RGB, orientation), exif=exif(orientation)))
    assert np.abs(pixels.astype(int) - RGB).mean() < 3


@pytest.mark.parametrize("upright", [GREY, RGB], ids=["grey", "colour"])
@pytest.mark.parametrize("deflated", [False, True])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_tiff_orientation(read, upright, deflated, orientation):
    samples = stored(upright, orientation)
    np.testing.assert_array_equal(read(tiff(samples.astype(np.uint16) << 8, deflated, False, orientation)), upright)
    contents = tiff(samples, deflated, False, orientation)
    np.testing.assert_array_equal(read(contents), upright)
    with Image.open(io.BytesIO(contents)) as image:
        image.load()
        np.testing.assert_array_equal(pillow_pixels(image), upright)


def test_heic_needs_only_the_plug_in_installed(tmp_path, python):
    heif = pytest.importorskip("pillow_heif").from_pillow(Image.fromarray(stored(RGB, 6)))
    heif.save(tmp_path / "phone.jpg", quality=95, exif=exif(6))
    python("-c", "import numpy, lpd._io.pictures as p; numpy.save('pixels', p.read_picture('phone.jpg'))")
    assert np.abs(np.load(tmp_path / "pixels.npy").astype(int) - RGB).mean() < 3


def test_heic_without_the_plug_in_names_it(read, monkeypatch):
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    with pytest.raises(lpd.PictureError, match="pip install pillow-heif"):
        read(b"\0\0\0\x18ftypheic\0\0\0\0mif1heic")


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
