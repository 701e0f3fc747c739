"""Opens a file, pipe, device or URL with PyAV, and gives its video's packets."""

from __future__ import annotations

import logging
import os
import re
import time
from collections import deque
from collections.abc import Iterator
from contextlib import closing, suppress
from functools import lru_cache
from typing import Any

import av

from .._io.addresses import STANDARD_INPUT, is_device, is_url, is_video_name
from .._io.passwords import hide_secrets
from ..errors import Error, VideoError
from .decoder import Decoder, check_decoder
from .jpegs import LARGEST, split_jpegs
from .source import BURST, STALL, LoginRefused, Packet, Source

POLLS_A_SECOND = 5
_OPEN_TIMEOUT = 10.0
_SNAPSHOT_CODECS = {b"\xff\xd8": "mjpeg", b"\x89P": "png", b"BM": "bmp"}
_PICTURE_STARTS = (*_SNAPSHOT_CODECS, b"GIF8")
_TIMED_LIVE_FORMATS = "rtsp", "hls", "mpegts"  # the others make their stamps up from a nominal rate
_SHORT_PROBE = {"analyzeduration": "500000", "fpsprobesize": "0"}
_BEFORE_19 = int(av.__version__.split(".")[0]) < 19
# Before 19, PyAV refuses a title that is not UTF-8 unless told otherwise.
_ANY_METADATA: dict[str, Any] = {"metadata_errors": "replace"} if _BEFORE_19 else {}

logging.getLogger("libav").addHandler(logging.NullHandler())  # or PyAV 10 prints FFmpeg's log


class Pipe:
    """Standard input, counted."""

    size = 0

    def read(self, size: int) -> bytes:
        data = os.read(0, size)
        self.size += len(data)
        return data


class Demuxer:
    def __init__(self, source: Source) -> None:
        if source.decoder:
            check_decoder(source.decoder)
        self._source = source
        self._played: deque[tuple[Any, int]] = deque(maxlen=4000)  # of a live playlist, over all connections

    def __call__(self) -> Iterator[Packet]:
        """One connection's packets."""
        name = self._source.name
        try:
            if name == STANDARD_INPUT:
                pipe = Pipe()
                yield from self._demux(pipe, self._source.live, None, {**_SHORT_PROBE, "protocol_whitelist": "none"})
            elif is_url(name):
                yield from self._read_http() if name[0] in "hH" else self._read_rtsp()
            elif is_device(name):
                yield from self._demux(os.path.abspath(name), True, "v4l2", _SHORT_PROBE)
            elif not os.path.getsize(name) and os.path.isfile(name):
                raise VideoError("the file is empty")
            else:
                yield from self._demux("file:" + os.path.abspath(name), False, None, {})  # `concat:a` stays a name
        except LoginRefused:
            raise
        except (Error, av.FFmpegError, OSError) as error:
            raise VideoError(hide_secrets(self._cause(error), name)) from None

    def _cause(self, error: Exception) -> str:
        if isinstance(error, av.ExitError):
            return "no frame came in time"
        if isinstance(error, (av.InvalidDataError, av.EOFError)):
            hint = ". For raw frames, give their format and size with --raw" * (self._source.name == STANDARD_INPUT)
            return f"not a video in a known format, or it is cut off or damaged{hint}"
        return getattr(error, "strerror", None) or str(error)

    def _read_rtsp(self) -> Iterator[Packet]:
        scheme, rest = self._source.name.split("://", 1)
        options = {"rtsp_transport": "tcp", "allowed_media_types": "video", "probesize": "32", **_SHORT_PROBE}
        if scheme.lower() == "rtsps":
            options.update(self._tls_options())
        try:
            yield from self._demux(f"{scheme.lower()}://{rest}", True, "rtsp", options)
        except av.HTTPUnauthorizedError:
            from .rtsp import login_obstacle

            raise LoginRefused(login_obstacle(self._source, knows_sha=not _BEFORE_19)) from None

    def _tls_options(self) -> dict[str, str]:
        from .._io.network import check_certificate

        if self._source.insecure:
            return {"tls_verify": "0"}
        trusted = check_certificate(self._source.name, self._source.ca, STALL)  # FFmpeg would not name the cause
        if av.library_versions["libavformat"] < (62,):
            raise VideoError(
                "this PyAV's FFmpeg is older than 8, so cannot check an rtsps:// camera's certificate, even with --ca: "
                "run `pip install --upgrade av`, or give --insecure"
            )
        return {"tls_verify": "1", **({"ca_file": trusted} if trusted else {})}

    def _read_http(self) -> Iterator[Packet]:
        from .._io.network import FAILURES
        from .web import Download, Site, explained

        site = None
        try:
            site = Site(self._source)
            with closing(Download(site, site.client.url)) as download:
                kind, start = download.start()
                is_video = kind.startswith("video") or is_video_name(download.name.partition("?")[0])
                options = {**({} if download.size else _SHORT_PROBE), "protocol_whitelist": "none"}
                if kind.startswith("multipart"):
                    decoder = self._picture_decoder("mjpeg")
                    yield from (Packet(decoder, av.Packet(data), len(data)) for data in split_jpegs(download.read))
                elif (start.lstrip().startswith(_PICTURE_STARTS) or kind.startswith("image")) and not is_video:
                    download.close()
                    yield from self._poll(site.client)
                elif start.startswith(b"#EXTM3U"):
                    options.update(http_persistent="0", http_multiple="0")
                    yield from self._demux(download, None, "hls", options, io_open=site.open_part)
                else:
                    yield from self._demux(download, not download.size, None, options)
        except (av.FFmpegError, VideoError):
            if not (site and site.failure):
                raise
        except FAILURES as error:
            raise explained(error) from None
        if site.failure:
            raise site.failure

    def _picture_decoder(self, codec: str) -> Decoder:
        return Decoder(av.CodecContext.create(codec, "r"), self._source, True)

    def _poll(self, client: Any) -> Iterator[Packet]:
        """A snapshot URL as a camera. Such servers are often busy for a moment."""
        from .._io.network import FAILURES
        from .web import explained

        decoder, answered = lru_cache(1)(self._picture_decoder), time.monotonic()
        period = min(1 / (self._source.fps or POLLS_A_SECOND), STALL / 2)  # a longer silence would be taken for a stall
        while True:
            asked = time.monotonic()
            try:
                with client.open(client.url, {"Cache-Control": "no-cache"}) as response:
                    data = response.read(LARGEST).lstrip()
                if data[:2] not in _SNAPSHOT_CODECS:
                    raise ValueError(
                        f"the camera answered with {response.headers.get_content_type()}, and no JPEG or PNG"
                    )
            except FAILURES as error:
                if time.monotonic() - answered > STALL / 2 or isinstance(explained(error), LoginRefused):
                    raise
            else:
                answered = time.monotonic()
                yield Packet(decoder(_SNAPSHOT_CODECS[data[:2]]), av.Packet(data), len(data))
            time.sleep(max(asked + period - time.monotonic(), 0))

    def _demux(self, file: Any, live: bool | None, format: str | None, options: Any, **more: Any) -> Iterator[Packet]:
        """`live` is None for a playlist, which says so itself."""
        if format:  # a pipe's stall is for the feed to report, and Python's requests time themselves out
            more["timeout"] = (BURST, BURST) if live is None else (_OPEN_TIMEOUT, STALL)
        # MPEG-TS may renumber its tracks, as where two recordings are joined.
        options = {"merge_pmt_versions": "1", **options, **(self._source.options or {})}
        with av.open(file, "r", format, options, **_ANY_METADATA, **more) as container:
            if live is None and container.duration and self._played:
                return  # the broadcast is over, and its playlist is now a recording of what was searched
            video, decoder = self._open_video(container, not container.duration if live is None else live)
            played, last, end = set(self._played), None, 0.0
            for packet in _packets(container):
                last = packet
                if packet.pts is not None and "matroska" in container.format.name:
                    end = max(end, float((packet.pts + (packet.duration or 0)) * packet.time_base))
                if packet.stream.index != video.index or (packet.pts, packet.size) in played:
                    continue
                if decoder.bursts:
                    self._played.append((packet.pts, packet.size))
                yield Packet(decoder, packet, packet.size, decoder.stamp(packet), packet.is_keyframe)
            yield Packet(decoder, None, 0, is_key=False)
            if not decoder.live and _is_cut_off(container, file, last, end + 2.5 * decoder.period):
                raise VideoError("the video is cut off")

    def _open_video(self, container: Any, live: bool) -> tuple[Any, Decoder]:
        if not container.streams.video:
            raise VideoError("it holds no video")
        video, format = container.streams.video[0], container.format.name
        if not video.codec_context:
            raise VideoError("PyAV has no decoder for its video")
        decoder = Decoder(video.codec_context, self._source, live)
        decoder.bursts, decoder.period = live and format == "hls", 1 / float(video.guessed_rate or 25)
        decoder.pixel_aspect = None if live else video.sample_aspect_ratio
        decoder.time_base = video.time_base if not live or format in _TIMED_LIVE_FORMATS else None
        decoder.stamp_field = "dts" if format == "avi" else "pts"  # AVI stores no times of showing
        if not live and not hasattr(av.VideoFrame, "rotation"):  # before PyAV 14, only the description has it
            level = av.logging.get_level()
            av.logging.set_level(av.logging.INFO)
            turn = re.search(r"rotation of (-?\d+)", container.dumps_format())
            av.logging.set_level(level)
            decoder.rotation = int(turn[1]) if turn else 0
        return video, decoder


def _packets(container: Any) -> Iterator[Any]:
    with suppress(IndexError):  # PyAV's, at the end of a stream that has gained a track
        yield from (packet for packet in container.demux() if packet.size)


def _is_cut_off(container: Any, file: Any, last: Any, end: float) -> bool:
    """FFmpeg ends a file that is cut off as it ends a whole one."""
    if last is None or last.is_corrupt:
        return True
    if container.format.name == "yuv4mpegpipe":
        return bool(last.pos + last.size < (container.size if isinstance(file, str) else file.size))
    return "matroska" in container.format.name and end < (container.duration or 0) / av.time_base
