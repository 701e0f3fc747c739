"""The records of a model file (see docs/model-format.md), written and read back."""

from __future__ import annotations

import struct
import zlib
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._native import check, ffi, lib

KERNELS = lib.lpd_kernels_named(ffi.NULL)  # for calling the parts that core_part reads
MAGIC = b"LPD\x1a"
_PREAMBLE = struct.Struct("<4sIII")  # the magic number, the format's version, the length, the CRC of the rest
_METHOD = struct.Struct("<8sf")  # its name and its threshold
HEADER_BYTES = _PREAMBLE.size + _METHOD.size
_TAIL = np.dtype([("bias", "<i4"), ("scale", "<f4")])


def stage_type(views: int = 1, tiers: int = 1) -> np.dtype:
    """A stage of ferns. A test is (first feature, second feature, threshold)."""
    fern = np.dtype([("tests", "<i4", (lib.LPD_FERN_DEPTH, 3)), ("votes", "u1", (views, 16))])
    return np.dtype([("ferns", fern, lib.LPD_FERNS_PER_STAGE), ("floors", "<i4", (tiers,))])


def view_count(stages: np.ndarray) -> int:
    return int(stages["ferns"]["votes"].shape[-2])


STAGE = stage_type()


def ints(*values: int) -> bytes:
    return struct.pack(f"<{len(values)}i", *values)


def floats(*values: float) -> bytes:
    return struct.pack(f"<{len(values)}f", *values)


def model_file(method: str, threshold: float, body: bytes) -> bytes:
    content = _METHOD.pack(method.encode(), threshold) + body
    return _PREAMBLE.pack(MAGIC, lib.LPD_FORMAT_VERSION, HEADER_BYTES + len(body), zlib.crc32(content)) + content


def ferns_record(stages: np.ndarray) -> bytes:
    return ints(len(stages), view_count(stages), stages["floors"].shape[1]) + stages.tobytes()


@dataclass(frozen=True)
class Filters:
    """Real-valued filters: the outputs are `weights @ inputs + biases`, for inputs of 0 to 127."""

    weights: np.ndarray
    biases: np.ndarray

    def record(self, centre: float = 0) -> bytes:
        """Quantises each filter as finely as the core allows, and pads the bank with zeros to whole blocks.

        Rounding changes nothing for inputs that are all `centre`, so give their usual value.
        """
        missing = -np.array(self.weights.shape) % (lib.LPD_FILTER_BLOCK, lib.LPD_FILTER_GROUP)
        weights = np.pad(self.weights.astype(float), [(0, missing[0]), (0, missing[1])])
        biases = np.pad(self.biases.astype(float), (0, missing[0]))
        halves = weights.reshape(len(weights), -1, 4, 2, 2)
        sums = np.maximum(halves.clip(min=0).sum((2, 4)), -halves.clip(max=0).sum((2, 4))).max((1, 2))
        rounding = 4  # eight weights, each rounded up by at most a half
        limits = abs(weights).max(1) / 127, sums / (lib.LPD_MAX_WEIGHT_SUM - rounding), abs(biases) / 2**24
        scales = np.maximum(np.max(limits, axis=0), 1e-20)
        whole = np.rint(weights / scales[:, None])
        tails = np.empty(len(weights), _TAIL)
        tails["bias"] = np.rint(biases / scales + centre * (weights / scales[:, None] - whole).sum(1))
        tails["scale"] = scales
        return ints(*weights.shape) + whole.astype(np.int8).tobytes() + tails.tobytes()


def svm_record(degree: int, bias: float, vectors: Filters, centre: float = 0) -> bytes:
    """The margin is `bias` plus the sum of the filters' outputs, each to the power `degree`."""
    return ints(degree) + floats(bias) + vectors.record(centre)


class Fields:
    """Reads records in turn, from bytes that the core has already checked."""

    def __init__(self, data: bytes, version: int) -> None:
        self._data, self._at, self.version = data, 0, version

    def array(self, dtype: Any, count: int) -> np.ndarray:
        values = np.frombuffer(self._data, dtype, count, self._at)
        self._at += values.nbytes
        return values.copy()

    def ints(self, count: int) -> list[int]:
        return list(self.array("<i4", count).tolist())

    def floats(self, count: int) -> list[float]:
        return list(self.array("<f4", count).tolist())

    def ferns(self) -> np.ndarray:
        count, *shape = self.ints(1 if self.version < 2 else 3)
        return self.array(stage_type(*shape), count)

    def filters(self) -> Filters:
        outputs, inputs = self.ints(2)
        weights, tails = self.array("i1", outputs * inputs).reshape(outputs, inputs), self.array(_TAIL, outputs)
        return Filters(weights * tails["scale"][:, None], tails["bias"] * tails["scale"])


def read_header(data: bytes) -> tuple[float, Fields]:
    """A checked model file's threshold, and the records that follow it."""
    version = _PREAMBLE.unpack_from(data)[1]
    return _METHOD.unpack_from(data, _PREAMBLE.size)[1], Fields(data[HEADER_BYTES:], version)


def core_part(name: str, record: bytes, *arguments: int) -> Any:
    """One record as the core reads it: for "ferns", an `lpd_ferns *` from `lpd_ferns_read`. It frees itself."""
    data, part = ffi.from_buffer("uint8_t[]", record), ffi.new(f"lpd_{name} *")
    reader = ffi.new("lpd_reader *", (data, len(record), lib.LPD_FORMAT_VERSION))
    getattr(lib, f"lpd_{name}_read")(part, reader, *arguments)
    owner = ffi.gc(part, lambda _: lib.lpd_reader_release(reader))
    check(reader.status, name)
    return owner
