"""Pictures with more than 8 bits a sample. Cameras store 10, 12 or 14 bits in 16 without saying so."""

from __future__ import annotations

import re
import struct
from typing import IO, Any

import numpy as np
from PIL import Image

_SATURATED = 65535
# For PNG's colour types: Pillow's mode, a raw mode that unpacks the low bytes, and the bands that they land in.
_LOW_BYTES = {2: ("RGB", "RGB;16L", [0, 1, 2]), 4: ("RGBA", "RGBA", [1, 1, 1]), 6: ("RGBA", "RGBA;16L", [0, 1, 2])}
_DEEP_PPM = re.compile(rb"P([36])" + 3 * rb"(?:\s|#[^\r\n]*[\r\n])+(\d+)" + rb"\s")
_JPEG_2000_SIZES = b"\xff\x4f\xff\x51"  # the markers that start a codestream, 42 bytes before its first depth


def eight_bits(samples: np.ndarray) -> np.ndarray:
    """Scales from the 8, 10, 12, 14, 16 or more bits that are in use. Floats run to 1, or count as whole numbers do."""
    if samples.dtype.kind == "f":
        samples = np.nan_to_num(samples).clip(0, 2**32)
        samples = np.rint(samples * (255 if _brightest(samples) < 2 else 1)).astype(np.int64)
    bits = int(_brightest(samples)).bit_length()
    return (samples >> max(0, bits + bits % 2 - 8)).clip(0, 255).astype(np.uint8)


def fills_16_bits(high_bytes: np.ndarray) -> bool:
    """Whether the high bytes, which are all that Pillow keeps of 16-bit colour, are the whole picture."""
    return _brightest(high_bytes.astype(np.uint16) * 257) >= 1 << 14


def _brightest(samples: np.ndarray) -> float:
    """The level that the brightest 3x3 patch reaches throughout, which no hot pixel or line can raise.

    A percentile would not do: at night, a plate may be the only bright thing in the picture.
    """
    for _ in range(2):
        if len(samples) >= 3:
            samples = np.minimum(np.minimum(samples[:-2], samples[1:-1]), samples[2:])
        samples = samples.swapaxes(0, 1)
    return float(samples.max(initial=0, where=samples != _SATURATED))  # a burnt-in clock is saturated at any depth


def stated_bits(image: Any) -> int:
    """Of a JPEG 2000 or SGI image that is not decoded yet."""
    image.fp.seek(0)
    data = image.fp.read()
    return int(8 * data[3] if image.format == "SGI" else (data[data.index(_JPEG_2000_SIZES) + 42] & 0x7F) + 1)


def deep_ppm_samples(file: IO[bytes]) -> np.ndarray | None:
    """A colour PPM's samples, scaled to 16 bits, if it has more than 8. Pillow would keep only the top 8."""
    file.seek(0)
    header = _DEEP_PPM.match(file.read(1 << 16))
    if not header or int(header[4]) < 256:
        return None
    kind, width, height, white = map(int, header.groups())
    file.seek(header.end())
    count = 3 * width * height
    samples = np.frombuffer(file.read(2 * count), ">u2") if kind == 6 else np.array(file.read().split()[:count], int)
    if len(samples) < count:
        raise ValueError("the file is truncated")
    return (samples.clip(0, white).astype(np.uint32) * _SATURATED // white).reshape(height, width, 3)


def is_deep_colour_png(file: IO[bytes]) -> bool:
    *_, bits, colour_type, _ = _png_header(file)
    return bits == 16 and colour_type in _LOW_BYTES


def png_low_bytes(file: IO[bytes]) -> np.ndarray:
    """Has Pillow decode a 16-bit colour PNG as if its bytes were in the other order."""
    width, height, _, colour_type, interlaced = _png_header(file)
    mode, raw_mode, bands = _LOW_BYTES[colour_type]
    compressed = bytearray()
    while True:
        head = file.read(8)
        if head[4:] == b"IDAT":
            compressed += file.read(int.from_bytes(head[:4], "big") + 4)[:-4]  # without the checksum
        elif compressed or not head:
            break
        else:
            file.seek(int.from_bytes(head[:4], "big") + 4, 1)
    return np.asarray(Image.frombytes(mode, (width, height), bytes(compressed), "zip", raw_mode, interlaced))[
        ..., bands
    ]


def _png_header(file: IO[bytes]) -> tuple[int, ...]:
    file.seek(0)
    return struct.unpack(">16xIIBB2xB4x", file.read(33))
