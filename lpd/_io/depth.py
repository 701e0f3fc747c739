"""Pictures with more than 8 bits a sample. Cameras store 10, 12 or 14 bits in 16 without saying so."""

from __future__ import annotations

import struct
from typing import IO

import numpy as np
from PIL import Image

_SATURATED = 65535
# For PNG's colour types: Pillow's mode, a raw mode that unpacks the low bytes, and the bands that they land in.
_LOW_BYTES = {2: ("RGB", "RGB;16L", [0, 1, 2]), 4: ("RGBA", "RGBA", [1, 1, 1]), 6: ("RGBA", "RGBA;16L", [0, 1, 2])}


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
