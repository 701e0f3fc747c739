"""Packets to pictures, with PyAV."""

from __future__ import annotations

import gc
import re
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from typing import Any

import av
import av.filter
import numpy as np

from ..crops import crop
from ..errors import FrameError, OptionError, VideoError
from ..frames import check_size
from ..plates import Plate
from .source import Source, Stream

_LUMA_FIRST = re.compile(r"yuv[aj]?4\d\dp|nv\d\d|gray")  # formats whose first plane can be searched where it lies
_LONGEST_UNFILTERED = 60  # frames after a key frame
_RIM = 8  # pixels around a plate, for the filter that straightens it
_HARDWARE = " (its hardware may be missing, or closed to this user: try without --decoder)"
_TURNS = {90: ["transpose=cclock"], 180: ["vflip", "hflip"], 270: ["transpose=clock"]}


@contextmanager
def _explained(what: str) -> Iterator[None]:
    try:
        yield
    except av.BlockingIOError:  # a filter wants another frame first
        raise
    except av.FFmpegError as error:
        raise VideoError(f"{what}: {error.strerror}") from None


class Decoder(Stream):
    """One codec context. A container's reader sets the attributes that only it knows."""

    rotation = 0
    time_base: float | None = None  # None if the stamps are not to be trusted
    stamp_field = "pts"
    pixel_aspect: Any = None

    def __init__(self, context: Any, source: Source, live: bool) -> None:
        super().__init__(live)
        self.all_keys, self._aspect = bool(context.codec.intra_only), source.aspect
        self._options, self._hardware = dict(source.options or {}), source.decoder
        # H.264's deblocking is a fifth of its decoding, and as many plates are found without it, near a key frame.
        skips = context.name == "h264" and not source.decoder and "skip_loop_filter" not in self._options
        self._unfiltered: list[Any] | None = [] if skips else None  # the packets since that key frame
        self._use(_new_context(context, source.decoder) if source.decoder else context)
        self._graph = lru_cache(maxsize=4)(_build_graph)
        self._held: Any = None  # the frame that the deinterlacer has yet to give back
        self._started = self._skipping = False

    def decode(self, data: Any, wanted: bool) -> list[tuple[Decoded, float | None]]:
        if self._unfiltered is not None and data is not None:
            self._limit_drift(data, self._unfiltered)
        if self._skipping == wanted:
            self._skipping, self._context.skip_frame = not wanted, "DEFAULT" if wanted else "NONREF"
        if not self._context.is_open:
            with _explained(f"cannot start the decoder {self._context.name}{_HARDWARE * bool(self._hardware)}"):
                self._context.open()
        try:
            frames = self._context.decode(data)
        except av.FFmpegError as error:
            if self._started:  # a recording may well begin between key frames
                self.damage = self.damage or str(error.strerror)
            return []
        self._started |= bool(frames)
        if frames:
            self.rotation = getattr(frames[0], "rotation", 0) or self.rotation  # only the first context knows it
        pictures = [picture for frame in frames for picture in self._pictures(frame)]
        return pictures + (self._pictures(self._held) if data is None and self._held else [])  # pushes the last out

    def fault(self) -> str:
        if self._hardware and not self._started:
            return f"the decoder {self._hardware} gives no frame{_HARDWARE}"
        return super().fault()

    def silence(self, seconds: float) -> str:
        return self.fault() if self._hardware and not self._started else super().silence(seconds)

    def filtered(self, frame: Any, filters: tuple[str, ...], again: bool = True) -> Any:
        """A graph is kept, with its buffers, only if it will be used `again`."""
        with _explained("cannot convert a frame"):
            graph = (self._graph if again else _build_graph)(filters, frame.width, frame.height, frame.format.name)
            graph.push(frame)
            result = graph.pull()
        if not again:
            del graph
            gc.collect(1)  # a graph refers to itself, and would keep its frames until Python next looks
        return result

    def stamp(self, timed: Any) -> float | None:
        ticks = getattr(timed, self.stamp_field)
        return None if ticks is None or self.time_base is None else float(ticks * self.time_base)

    def _use(self, context: Any) -> None:
        context.thread_count, context.thread_type = 1, "AUTO"  # threads cost CPU time and delay
        context.options = {**({} if self._unfiltered is None else {"skip_loop_filter": "all"}), **self._options}
        self._context: Any = context
        self._skipping = False
        if "threads" in self._options:
            weakref.finalize(self, _drain, context)

    def _limit_drift(self, packet: Any, earlier: list[Any]) -> None:
        """Errors add up without the filter. If key frames prove rare, it is run from the last one on, for good."""
        if packet.is_keyframe:
            earlier.clear()
        if len(earlier) < _LONGEST_UNFILTERED:
            earlier.append(packet)
            return
        self._unfiltered = None
        self._use(_new_context(self._context, "h264"))
        for again in earlier:
            with suppress(av.FFmpegError):
                self._context.decode(again)

    def _pictures(self, frame: Any) -> list[tuple[Decoded, float | None]]:
        try:
            check_size(frame.width, frame.height)
        except FrameError:
            if self.live:  # such as a placeholder of one pixel
                return []
            raise
        if frame.is_corrupt:
            self.damage = self.damage or "parts of a frame are missing"
        stored = shown = frame
        if frame.interlaced_frame or self._held:
            stored, self._held = self._held, frame
            try:
                shown = self.filtered(frame, ("yadif=deint=interlaced",))
            except av.BlockingIOError:
                return []
        return [(Decoded(self, shown, self._geometry(stored), bool(stored.key_frame)), self.stamp(stored))]

    def _geometry(self, frame: Any) -> list[str]:
        """The filters that make pixels square, by stretching only, and the picture upright."""
        width, height = frame.width, frame.height
        rotation = self.rotation % 360
        stretch = float(self.pixel_aspect or self._context.sample_aspect_ratio or 1)
        if self._aspect:
            stretch = (1 / self._aspect if rotation in (90, 270) else self._aspect) * height / width
        filters = _TURNS.get(rotation, [])
        if abs(stretch - 1) < 0.02 or not 1 / 4 <= stretch <= 4:
            return filters
        return [f"scale={round(width * max(stretch, 1))}:{round(height / min(stretch, 1))}:flags=bilinear", *filters]


class Decoded:
    """A frame as it is meant to be shown. Nothing is converted until it is asked for, and ordinary luma never is."""

    def __init__(self, decoder: Decoder, frame: Any, geometry: list[str], is_key: bool) -> None:
        self._decoder, self._frame, self._geometry, self.is_key = decoder, frame, geometry, is_key
        self._luma: np.ndarray | None = None

    def searched(self, colour: bool) -> dict[str, Any]:
        """The arguments of `Detector.detect`."""
        if colour:
            return {"frame": self._converted("rgb24")}
        if self._luma is None:
            in_place = not self._geometry and _LUMA_FIRST.fullmatch(self._frame.format.name)
            self._luma = _plane(self._frame) if in_place else self._converted("gray")
        return {"frame": self._luma}

    def size(self) -> tuple[int, int]:
        height, width = self.searched(False)["frame"].shape
        return width, height

    def pixels(self, *filters: str) -> np.ndarray:
        return self._converted("gray" if self._frame.format.name.startswith("gray") else "rgb24", *filters, again=False)

    def crop(self, plate: Plate) -> np.ndarray:
        """FFmpeg converts the pixels around the plate, since it knows the stream's range and colour matrix."""
        corners, size = np.array(plate.corners), np.array(self.size())
        left, top = np.clip(corners.min(0) - _RIM, 0, size - _RIM).astype(int) & ~3
        right, bottom = np.clip(corners.max(0) + _RIM, (left + _RIM, top + _RIM), size).astype(int)
        part = self.pixels(f"crop={right - left}:{bottom - top}:{left}:{top}")
        return crop(part, (corners - (left, top)).tolist())

    def png(self, crop: np.ndarray) -> bytes:
        """Encodes with the library that is already loaded, since a second one takes 4 MB."""
        frame = av.VideoFrame.from_ndarray(crop, "gray" if crop.ndim == 2 else "rgb24")
        encoder: Any = av.CodecContext.create("png", "w")
        encoder.width, encoder.height, encoder.pix_fmt = frame.width, frame.height, frame.format.name
        encoder.thread_count, encoder.options = 1, {"pred": "paeth"}
        return b"".join(map(bytes, encoder.encode(frame)))

    def _converted(self, format: str, *filters: str, again: bool = True) -> np.ndarray:
        return _plane(self._decoder.filtered(self._frame, (*self._geometry, *filters, f"format={format}"), again))


def _plane(frame: Any) -> np.ndarray:
    plane, colours = frame.planes[0], (3,) if frame.format.name == "rgb24" else ()
    strides = (plane.line_size, *colours, 1)
    return np.ndarray((frame.height, frame.width, *colours), np.uint8, plane, 0, strides)


def _build_graph(filters: tuple[str, ...], width: int, height: int, format: str) -> Any:
    graph: Any = av.filter.Graph()
    if hasattr(graph, "threads"):
        graph.threads = 1
    first = f"buffer=video_size={width}x{height}:pix_fmt={format}:time_base=1/90000:pixel_aspect=1/1"
    nodes = [graph.add(*text.split("=", 1)) for text in (first, *filters, "buffersink")]
    for node, following in zip(nodes, nodes[1:]):
        node.link_to(following)
    graph.configure()
    return graph


def check_decoder(name: str) -> None:
    accelerators = av.codec.hwaccel.hwdevices_available() if hasattr(av.codec, "hwaccel") else []
    if name not in av.codecs_available and name not in accelerators:
        known = ", ".join([*accelerators, *sorted(name for name in av.codecs_available if name.startswith("h264_"))])
        raise OptionError(f"this PyAV has no decoder {name!r}: it has, for example, {known}")


def _drain(context: Any) -> None:
    """PyAV 10 holds Python's lock while it frees a decoder, whose busy threads wait for that lock to write the log."""
    with suppress(av.FFmpegError):
        if context.is_open:
            context.decode(None)


def _new_context(software: Any, name: str) -> Any:
    """`name` is a decoder such as h264_v4l2m2m, or a kind of accelerator such as vaapi."""
    create: Any = av.CodecContext.create
    if name in av.codecs_available:
        context = create(name, "r")
    else:
        with _explained(f"cannot start the decoder {name}{_HARDWARE}"):
            context = create(software.codec.name, "r", av.codec.hwaccel.HWAccel(name, allow_software_fallback=False))
    if context.codec.id != software.codec.id or not (name in av.codecs_available or context.is_hwaccel):
        raise VideoError(f"the decoder {name} cannot decode {software.codec.name}")
    context.extradata, context.width, context.height = software.extradata, software.width, software.height
    for setting in "color_range", "colorspace":  # a container may be alone in stating them
        if hasattr(software, setting):
            setattr(context, setting, getattr(software, setting))
    return context
