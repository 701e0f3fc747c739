"""One input's reports. Each kind of input loads only its own libraries."""

from __future__ import annotations

import os
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime, timezone
from typing import Any, Callable

from .._io.addresses import is_video
from .._io.passwords import shown
from ..detector import Detector
from ..diagnose import Diagnosis
from ..errors import Error, OptionError, VideoError, explain
from ..gate.names import picture_stem, video_stem
from ..gate.reports import Report, failure
from ..gate.sinks import OutputError, Sinks
from ..turning import Orientation
from .inputs import Input


@dataclass(frozen=True)
class Search:
    detector: Detector
    camera: str | None
    orientation: Orientation
    settings: dict[str, Any]  # how to read a video, as `make_source` takes them
    events: dict[str, Any] | None  # if passages are to be followed, how, as `Camera` takes it
    diagnosis: Diagnosis
    at: float  # the second of a video that is diagnosed

    def __call__(self, source: Input, sinks: Sinks, stop: Callable[[], object] = bool) -> None:
        name, cause = source
        try:
            report = failure(name, cause) if cause else self._search(name, sinks, stop)
        except (OutputError, OptionError):
            raise
        except (Error, OSError, MemoryError) as error:
            report = failure(shown(name), explain(error).removeprefix(f"{name}: "))
        if report:
            report.camera = self.camera
            sinks.put(report)
            sinks.tick()

    @property
    def reading(self) -> dict[str, Any]:
        return {**self.settings, **self.orientation._asdict()}

    def _search(self, name: str, sinks: Sinks, stop: Callable[[], object]) -> Report | None:
        """A video's reports go to the sinks as they come."""
        if not is_video(name):
            return self._picture(name)
        if self.diagnosis.aim or self.diagnosis.explain:
            return self._one_frame(name, stop)
        from ..gate.camera import Camera

        camera = Camera(name, self.detector, name=self.camera, **self.reading, **(self.events or {}))
        (camera.follow if self.events else camera.search)(sinks, stop)
        return None

    def _picture(self, name: str) -> Report:
        from .._io.picture_file import PictureFile
        from .still import Still, search_still

        if self.events and os.path.exists(name):
            return failure(name, "--events needs a video or a camera")
        stem = picture_stem(name, self.camera)
        return search_still(
            name, Still(PictureFile(name, self.orientation)), stem, self.detector, self.diagnosis, self.orientation
        )

    def _one_frame(self, name: str, stop: Callable[[], object]) -> Report:
        from ..video.frames import CameraEvent, Frame, Frames
        from ..video.source import make_source
        from .still import Still, search_still

        with closing(Frames(make_source(name, **self.reading), stop)) as frames:
            for item in frames:
                if isinstance(item, Frame) and item.time > self.at - 0.001:
                    stem, still = f"{video_stem(name, self.camera)}-frame{item.number}", Still(item.picture.pixels())
                    report = search_still(shown(name), still, stem, self.detector, self.diagnosis, self.orientation)
                    report.shot = report.shot._replace(frame=item.number, time=item.time)
                    report.clock = datetime.now(timezone.utc) if frames.feed.live else None
                    return report
                if isinstance(item, CameraEvent) and item.cause:
                    raise VideoError(item.cause)
        raise VideoError("stopped before the frame came" if stop() else f"it ends before {self.at:g} s")
