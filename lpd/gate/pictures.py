"""Saves crops, snapshots and drawn frames."""

from __future__ import annotations

import logging
import os
from pathlib import Path
from typing import Union

from .._io.encoding import encode
from .._io.files import make_folder, write_new
from ..errors import check_positive
from ..plates import Plate
from .reports import PassageReport, PlatesReport, Report, Shot
from .sinks import Sink, Turn
from .store import DEFAULT_KEEP, Store

Folder = Union[str, "os.PathLike[str]", None]
_log = logging.getLogger(__name__)


class Pictures(Sink):
    """Each folder is held to `keep` megabytes and `keep_days`. A video's have a limit of size even without `keep`."""

    turn = Turn.SAVE

    def __init__(
        self,
        *,
        crops: Folder = None,
        drawings: Folder = None,
        snapshots: Folder = None,
        keep: float | None = None,
        keep_days: float | None = None,
    ) -> None:
        check_positive(keep=keep, keep_days=keep_days)
        given = {"crop": crops, "drawing": drawings, "snapshot": snapshots}
        folders = {key: make_folder(folder) for key, folder in given.items() if folder}
        cap, age = (keep or DEFAULT_KEEP) * 1e6, keep_days and keep_days * 86400
        stores = {folder: Store(folder, cap, age) for folder in folders.values()}
        self._stores = {key: stores[folder] for key, folder in folders.items()}
        self._has_limits, self._drawn_source = bool(keep or keep_days), ""
        self.wants_crops, self.wants_misses = bool(crops), bool(snapshots)

    def put(self, report: Report) -> None:
        if isinstance(report, PlatesReport):
            self._put_plates(report)
        elif isinstance(report, PassageReport):
            self._put_event(report)

    def tick(self) -> None:
        for store in self._stores.values():
            store.expire()

    def _put_plates(self, report: PlatesReport) -> None:
        """Of a video it draws the first frame, for its zones, and each one that has a plate."""
        shot, is_first, self._drawn_source = report.shot, report.source != self._drawn_source, report.source
        if shot.in_stream and not (report.plates or is_first):
            return
        stem = shot.stem + f"-frame{shot.frame}" * shot.in_stream
        tag = f"-{os.urandom(4).hex()}" * self._is_limited(shot)  # a store does not number namesakes
        self._draw(report, stem, f"{tag}.jpg", report.plates)
        if report.is_quiet and "drawing" in report.more:
            _log.info("the first frame is %s", report.more["drawing"])
        for number, crop in enumerate(report.crops if self.wants_crops else (), 1):
            crop.path = self._save("crop", shot, stem, f"{tag}-plate{number}.png", crop.png)

    def _put_event(self, report: PassageReport) -> None:
        shot, event = report.shot, report.event
        stem = f"{shot.stem}-{event.kind}-{event.track.partition('-')[2]}"
        for crop in report.crops if self.wants_crops else ():
            crop.path = self._save("crop", shot, stem, ".png", crop.png)
        if event.kind in ("enter", "read"):
            self._draw(report, stem, ".jpg", [event.plate])
        elif event.kind in ("leave", "miss") and "snapshot" in self._stores:
            data = encode(shot.picture.pixels(), ".jpg")
            report.more["snapshot"] = str(self._save("snapshot", shot, stem, ".jpg", data))

    def _draw(self, report: PlatesReport | PassageReport, stem: str, ending: str, plates: list[Plate]) -> None:
        if "drawing" in self._stores:
            from .._io.drawing import draw_plates  # fonts take memory that most gates need not spend

            data = encode(draw_plates(report.shot.picture.pixels(), plates, report.shot.zones), ".jpg")
            report.more["drawing"] = str(self._save("drawing", report.shot, stem, ending, data))

    def _save(self, key: str, shot: Shot, stem: str, ending: str, data: bytes) -> Path:
        store = self._stores[key]
        return store.save(stem, ending, data) if self._is_limited(shot) else write_new(store.folder, stem, ending, data)

    def _is_limited(self, shot: Shot) -> bool:
        return shot.in_stream or self._has_limits
