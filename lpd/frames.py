"""Describes pixels in memory to the core, as an `lpd_image`, without copying them."""

from __future__ import annotations

import operator
import os
import sys
from typing import Any

import numpy as np

from ._native import check, ffi, lib
from .errors import FrameError, OutOfMemoryError

# The core's code for each format, and the bytes for a pixel in its first plane.
FORMATS = {
    name.removeprefix("LPD_").lower(): (code, lib.lpd_pixel_bytes(code))
    for code, name in sorted(ffi.typeof("lpd_format").elements.items())
}
_CHROMA_PLANES = {"i420": 2, "nv12": 1}
_ASSUMED = {1: "gray", 3: "rgb", 4: "rgba"}
_REVERSED = {"rgb": "bgr", "bgr": "rgb"}
_UINT8 = np.dtype(np.uint8)
_IMAGE, _BYTES, _BUFFER = map(ffi.typeof, ("lpd_image *", "uint8_t *", "uint8_t[]"))
_SIDES = range(lib.LPD_MIN_PLATE, lib.LPD_MAX_SIDE + 1)
_BAND = 64  # rows that are copied together, few enough to stay in the cache
_WHOLE = {
    (given, _UINT8, (depth,) if depth > 1 else ()): (code, depth)
    for name, (code, depth) in FORMATS.items()
    if name not in _CHROMA_PLANES
    for given in ([name, None] if name in _ASSUMED.values() else [name])
}

# A frame taken apart: the first plane as height x width (x bytes), the format, and the chroma planes.
_Planes = tuple[np.ndarray, str, tuple[np.ndarray, ...]]


def image_view(
    frame: Any,
    format: str | None = None,
    width: int | None = None,
    height: int | None = None,
    stride: int | None = None,
) -> tuple[Any, object]:
    """An `lpd_image *` for anything that `Detector.detect` takes, and the owner of the pixels that it points to.

    Keep the owner for as long as the image is in use.
    """
    if format is not None and (not isinstance(format, str) or format not in FORMATS):
        raise FrameError(f"unknown format {format!r}: pass one of {', '.join(FORMATS)}")
    if type(frame) is np.ndarray and width is height is stride is None:
        # A whole, ordinary frame takes a short cut: a search leaves the caches cold, so every step is slow.
        shape = frame.shape
        known = _WHOLE.get((format, frame.dtype, shape[2:]))
        if known and len(shape) > 1 and shape[0] in _SIDES and shape[1] in _SIDES and frame.flags.c_contiguous:
            buffer = ffi.from_buffer(_BUFFER, frame)
            return ffi.new(_IMAGE, (buffer, shape[1], shape[0], shape[1] * known[1], known[0])), buffer
    elif type(frame) is not np.ndarray:
        if _is_picture(frame):
            frame, format = _decode(frame, (format, width, height, stride)), None
        else:
            frame = _as_array(frame)
    if frame.dtype != _UINT8:
        raise FrameError(f"the frame holds {frame.dtype}: scale it to 0-255 and pass frame.astype(numpy.uint8)")
    width = None if width is None else _whole("width", width)
    height = None if height is None else _whole("height", height)
    if frame.ndim == 1:
        pixels, format, chroma = split_buffer(frame, format, width, height, stride)
    else:
        pixels, format, chroma = _split_array(frame, format, width, height)
        if stride is not None and stride != frame.strides[0]:
            raise FrameError(f"the array's stride is {frame.strides[0]}, not {stride!r}: leave stride out")
    return _describe(pixels, format, chroma)


def check_size(width: int, height: int) -> None:
    if max(width, height) > lib.LPD_MAX_SIDE or width * height > lib.LPD_MAX_PIXELS:
        check(lib.LPD_ERROR_FRAME_LARGE, f"{width}x{height}")
    if min(width, height) < lib.LPD_MIN_PLATE:
        check(lib.LPD_ERROR_FRAME_SMALL, f"{width}x{height}")


def pixel_array(frame: object) -> np.ndarray:
    return _decode(frame, ()) if _is_picture(frame) else _as_array(frame)


def packed(view: np.ndarray) -> np.ndarray:
    """A contiguous copy. numpy's own is several times slower, as it loops over the few bytes of each pixel."""
    copy = np.empty(view.shape, view.dtype)
    source, target = np.atleast_3d(view, copy)
    if abs(view.strides[1]) > abs(view.strides[0]):
        source, target = source.swapaxes(0, 1), target.swapaxes(0, 1)
    for top in range(0, len(source), _BAND):
        for channel in range(source.shape[2]):
            target[top : top + _BAND, :, channel] = source[top : top + _BAND, :, channel]
    return copy


def _is_picture(frame: object) -> bool:
    pillow = sys.modules.get("PIL.Image")  # nobody holds a Pillow image without having imported it
    return isinstance(frame, (str, os.PathLike)) or (pillow is not None and isinstance(frame, pillow.Image))


def _decode(picture: Any, layout: tuple[Any, ...]) -> np.ndarray:
    from ._io.pictures import pillow_pixels, read_picture

    if any(value is not None for value in layout):
        raise FrameError("a path or a Pillow image describes itself: leave out format, width, height and stride")
    return read_picture(picture) if isinstance(picture, (str, os.PathLike)) else pillow_pixels(picture)


def _as_array(frame: Any) -> np.ndarray:
    try:
        return np.asarray(frame if hasattr(frame, "__array__") else memoryview(frame))
    except (TypeError, ValueError):
        kinds = "a path, a Pillow image, a uint8 array or a buffer of bytes"
        raise FrameError(f"the frame is {'None' if frame is None else type(frame)}: pass {kinds}") from None


def _whole(name: str, value: Any) -> int:
    if not hasattr(value, "__index__") or not 0 < value < 2**31:
        raise FrameError(f"{name} must be a positive whole number below 2**31, not {value!r}")
    return operator.index(value)


def split_buffer(data: np.ndarray, format: str | None, width: int | None, height: int | None, stride: Any) -> _Planes:
    if format is None or width is None or height is None:
        raise FrameError("flat bytes need format, width and height. For a JPEG or PNG, pass a path or a Pillow image")
    depth = FORMATS[format][1]
    row = width * depth
    stride = row if stride is None else _whole("stride", stride)
    if stride < row:
        raise FrameError(f"stride is in bytes: {width} pixels of {format} need at least {row}, not {stride}")
    planes, chroma_rows = _CHROMA_PLANES.get(format, 0), (height + 1) // 2
    chroma_stride = (stride + 1) // 2 if planes == 2 else max(stride, width + width % 2)
    length = height * stride + planes * chroma_rows * chroma_stride
    # A buffer that is too long is refused too: its size or format was probably misstated.
    if not length - (0 if planes else stride - row) <= data.size <= length:
        raise FrameError(
            f"{width}x{height} {format} with a stride of {stride} takes {length} bytes, but the buffer has "
            f"{data.size}: check format, width, height and stride"
        )
    data = np.ascontiguousarray(data)
    pixels = np.ndarray((height, width, depth), _UINT8, data, 0, (stride, depth, 1))
    return pixels, format, tuple(data[height * stride :].reshape(planes, chroma_rows, -1)) if planes else ()


def _split_array(frame: np.ndarray, format: str | None, width: int | None, height: int | None) -> _Planes:
    shape = frame.shape
    channels = shape[2] if len(shape) == 3 else 1 if len(shape) == 2 else 0
    format = format or _ASSUMED.get(channels)
    if format is None:
        raise FrameError(
            f"cannot read an array of shape {shape}: pass (height, width), (height, width, 3), (height, width, 4), "
            "or (height, width, 2) with format='yuyv'"
        )
    depth = FORMATS[format][1]
    if channels != depth:
        # Rows of bytes. Without a width, this is more likely a grey frame that was called RGB by mistake.
        if len(shape) != 2 or (width is None and (format != "yuyv" or shape[1] % 2)):
            wanted = f"(height, width, {depth}), or rows of bytes and a width" if depth > 1 else "(rows, columns)"
            raise FrameError(f"an array of shape {shape} is not {format}: pass {wanted}, or another format")
        frame = frame[:, : shape[1] // depth * depth].reshape(shape[0], shape[1] // depth, depth)
    chroma: tuple[np.ndarray, ...] = ()
    if format in _CHROMA_PLANES:
        rows = shape[0] * 2 // 3
        if shape[0] % 3 == 1 or shape[1] % 2:
            raise FrameError(
                f"an array of shape {shape} is not {format}: pass (height * 3 / 2, an even number of columns), "
                "or flat bytes with width and height"
            )
        frame, rest, planes = frame[:rows], frame[rows:], _CHROMA_PLANES[format]
        chroma = tuple(rest.reshape(planes, shape[0] - rows, shape[1] // planes))
    if width or height:
        if (width or 0) > frame.shape[1] or (height or 0) > frame.shape[0]:
            held = f"{frame.shape[1]}x{frame.shape[0]}"
            raise FrameError(f"the array holds only {held} pixels of {format}: pass a smaller width or height")
        frame = frame[:height, :width]
    return frame, format, chroma


def _describe(pixels: np.ndarray, format: str, chroma: tuple[np.ndarray, ...]) -> tuple[Any, object]:
    height, width = pixels.shape[:2]
    check_size(width, height)  # before a copy can exhaust the memory
    if pixels.strides[-1] == -1 and format in _REVERSED:  # frame[..., ::-1], the usual way from BGR to RGB
        pixels, format = pixels[..., ::-1], _REVERSED[format]
    pixels, address = _rows(pixels)
    image = ffi.new(_IMAGE, (address, width, height, pixels.strides[0], FORMATS[format][0]))
    owners = [pixels]
    for index, plane in enumerate(chroma):
        plane, image.chroma[index] = _rows(plane)
        image.chroma_stride = plane.strides[0]
        owners.append(plane)
    return image, owners


def _rows(plane: np.ndarray) -> tuple[np.ndarray, Any]:
    """The plane and its top row's address. It is copied only if the bytes of a row are not side by side."""
    if plane.flags.c_contiguous:
        return plane, ffi.cast(_BYTES, ffi.from_buffer(plane))
    top = plane[0]
    if top.flags.c_contiguous and abs(plane.strides[0]) >= top.size:
        return plane, ffi.cast(_BYTES, ffi.from_buffer(top))
    try:
        return _rows(packed(plane))
    except MemoryError:
        raise OutOfMemoryError("not enough memory to copy a frame whose pixels are not side by side") from None
