"""Decodes a file, stream or device with the ffmpeg program."""

from __future__ import annotations

import io
import os
import re
import select
import subprocess
import time
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from .._io.addresses import is_device, is_url
from .._io.passwords import hide_secrets
from ..errors import Error, VideoError
from .pipes import resize_pipe
from .streams import Frame, read_y4m

# Seconds that a camera may take: for ffmpeg to load or a key frame to come; to answer; from frame to frame.
SLOW_START, ANSWER, STALL = 20.0, 6.0, 5.0
_LOG_LINE = re.compile(r"\[(info|warning|error|fatal|panic)\] +(.*)")
# A camera may claim a length too, but its bit rate is unknown: that comes from the file's size.
_RECORDING = re.compile(r"Duration: (?!00:00:00\.00)\d.*bitrate: \d")
_DAMAGE = re.compile(r"partial file|ended prematurely|[Tt]runcat|corrupt")


class Decoder(io.RawIOBase):
    """One run of ffmpeg. Iterate for the frames, with their own times; closing it ends the program."""

    _process: Any = None

    def __init__(self, source: str, colour: bool = False) -> None:
        self._may_stall = is_url(source) or is_device(source)
        self.live = self._may_stall  # until it proves to be a recording
        self._source, self._colour, self._patience = source, colour, SLOW_START
        self._opened, self._unread, self._complaint, self._damage = False, b"", "", ""
        command = _input_options(source)
        times, sink = os.pipe()
        self._times = open(times, "rb")  # noqa: SIM115
        try:
            self._process = subprocess.Popen(
                command + _output_options(colour, sink),
                bufsize=0,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                pass_fds=[sink],
                env={**os.environ, "AV_LOG_FORCE_NOCOLOR": "1"},
            )
        finally:
            os.close(sink)
        self._pipes = [self._process.stdout, self._process.stderr]
        resize_pipe(self._process.stdout.fileno(), 1 << 20)

    def __iter__(self) -> Iterator[Frame]:  # type: ignore[override]
        self._since, latest, fault = time.monotonic(), 0.0, None
        stream = io.BufferedReader(self)
        try:
            for frame in read_y4m(stream, self._colour):
                stamp = re.search(rb"pts:(-?\d+)", self._times.readline() + self._times.readline())
                latest = max(latest, int(stamp[1]) / 1e6) if stamp else latest
                yield frame._replace(time=latest)
                self._since, self._patience, self._complaint = time.monotonic(), STALL, ""
        except VideoError as error:
            if self._process.stdout in self._pipes:  # ffmpeg is still running
                raise
            fault = error
        finally:
            stream.detach()
        while self._process.stderr in self._pipes:
            self._read_log()
        if self._process.wait() or fault:
            raise VideoError(self._complaint or "ffmpeg gave no more frames")
        if self._damage and not self.live:
            raise VideoError(f"the video is cut off or damaged: {self._damage}")

    def kill(self) -> None:
        """Ends the program, from any thread. A stalled ffmpeg does not heed a gentler signal."""
        self._process.kill()
        self._process.wait()

    def close(self) -> None:
        if self._process and not self.closed:
            self.kill()
            for pipe in (self._process.stdout, self._process.stderr, self._times):
                pipe.close()
        super().close()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        """Reads ffmpeg's output, and its log meanwhile."""
        while self._process.stdout in self._pipes:
            wait = max(self._since + self._patience - time.monotonic(), 0) if self._may_stall else None
            ready = select.select(self._pipes, [], [], wait)[0]
            if self._process.stderr in ready and wait != 0:
                self._read_log()
            elif self._process.stdout in ready:
                if count := self._process.stdout.readinto(buffer):
                    return int(count)
                self._pipes.remove(self._process.stdout)
            else:
                raise VideoError(f"no frame for {self._patience:g} s")
        return 0

    def _read_log(self) -> None:
        chunk = self._process.stderr.read(65536)
        if not chunk:
            self._pipes.remove(self._process.stderr)
        *lines, self._unread = (self._unread[-4096:] + chunk).split(b"\n")
        for level, text in _LOG_LINE.findall(b"\n".join(lines).decode(errors="replace")):
            if level != "info":
                text = hide_secrets(text.replace(_address(self._source) + ": ", ""), self._source).strip()
                self._damage = self._damage or (text if _DAMAGE.search(text) else "")
                if "matches no streams" in text:
                    text = "it holds no video"
                self._complaint = self._complaint or (f"ffmpeg: {text}" if level != "warning" else "")
            elif not self._opened:
                self._opened = text.startswith("Duration:")
                self._since, self._patience = time.monotonic(), SLOW_START if self._opened else ANSWER
                if _RECORDING.match(text) and self._source.lower().startswith("http"):
                    self.live = False


def _address(source: str) -> str:
    """The prefix keeps a name like `-y` or `concat:a` a name."""
    if is_url(source):
        scheme, rest = source.split("://", 1)
        return f"{scheme.lower()}://{rest}"
    return os.path.abspath(source) if is_device(source) else "file:" + os.path.abspath(source)


def _input_options(source: str) -> list[str]:
    options = ["ffmpeg", "-nostdin", "-nostats", "-loglevel", "level+info"]
    if is_url(source) or is_device(source):
        # A short probe, and no frames held back by decoding threads.
        options += ["-analyzeduration", "1000000", "-fpsprobesize", "0", "-thread_type", "slice"]
    if is_device(source):
        options += ["-f", "v4l2"]
    elif _address(source).startswith("rtsp"):
        options += ["-rtsp_transport", "tcp", "-allowed_media_types", "video"]
    return [*options, "-i", _address(source), _pacing_option(), "passthrough"]


def _output_options(colour: bool, times: int) -> list[str]:
    """YUV4MPEG2 has no times, so a filter prints each frame's, in microseconds, to a pipe of their own."""
    filters = ["scale=out_range=tv", "format=yuv420p", *([] if colour else ["extractplanes=y"]), "settb=AVTB"]
    filters += ["metadata=add:key=lpd:value=1", rf"metadata=print:key=lpd:direct=1:file='pipe\:{times}'"]
    return ["-map", "0:V:0", "-vf", ",".join(filters), "-f", "yuv4mpegpipe", "pipe:1"]


@lru_cache(maxsize=1)
def _pacing_option() -> str:
    """The option that stops ffmpeg from repeating and dropping frames was renamed in 5.1."""
    try:
        manual = subprocess.run(["ffmpeg", "-h", "long"], stdin=subprocess.DEVNULL, capture_output=True).stdout
    except FileNotFoundError:
        raise Error("video needs the ffmpeg program, which is not on the PATH: try `apt install ffmpeg`") from None
    return "-fps_mode" if b"-fps_mode" in manual else "-vsync"
