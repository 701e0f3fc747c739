"""The command's work on one picture: a file, or a video's frame for --aim or --explain."""

from __future__ import annotations

import logging
from typing import NamedTuple

import numpy as np

from .._io.encoding import encode
from .._io.picture_file import PictureFile
from ..crops import crop
from ..detector import Detector
from ..diagnose import Diagnosis
from ..errors import Error, explain
from ..gate.reports import PlatesReport, Shot
from ..plates import Plate
from ..turning import Orientation

_log = logging.getLogger(__name__)
# glibc keeps freed memory up to twice the largest block that it has had back. Otherwise each picture's buffers are
# returned to the system and faulted in again, which takes as long as decoding.
np.empty(30 << 20, np.uint8)


class Still(NamedTuple):
    content: PictureFile | np.ndarray

    def search(self, detector: Detector) -> tuple[list[Plate], np.ndarray]:
        """The plates, and the pixels that were searched."""
        if isinstance(self.content, PictureFile):
            return detector._detect_file(self.content)
        return detector.detect(self.content), self.content

    def pixels(self) -> np.ndarray:
        return self.content.pixels() if isinstance(self.content, PictureFile) else self.content

    def crop(self, plate: Plate) -> np.ndarray:
        return self.content.crop(plate.corners) if isinstance(self.content, PictureFile) else crop(self.content, plate)

    def png(self, crop: np.ndarray) -> bytes:
        return encode(crop, ".png")


def search_still(
    source: str, still: Still, stem: str, detector: Detector, wanted: Diagnosis, turned: Orientation
) -> PlatesReport:
    """If only a diagnosis fails, the report has both the plates and the error."""
    plates, searched = still.search(detector)
    report = PlatesReport(source, Shot(still, searched.shape[1], searched.shape[0], detector.zones, stem), plates)
    try:
        if wanted.benchmark:
            from ..diagnose.benchmark import timings

            report.more.update(timings(detector, searched))
        if wanted.explain:
            from ..diagnose.explain import observe, save_stages
            from ..diagnose.reasons import why_not_reported

            search = observe(detector, searched)
            why = report.more["why"] = why_not_reported(search, searched, detector)
            _log.info("%s: %s", source, why)
            stages = save_stages(wanted.explain, stem, still.pixels(), search, detector.zones)
            report.more["stages"] = [str(path) for path in stages]
        if wanted.aim:
            from ..diagnose.aim import save_aim
            from ..diagnose.mounting import as_options, better_turn

            report.more.update(save_aim(wanted.aim, stem, still.pixels(), detector))
            if better := better_turn(searched, detector):
                options = report.more["turn"] = as_options(turned.then(better))
                advice = f"with {options}" if options else "without --rotate and --mirror"
                _log.warning("%s: plates would read only if the picture were turned: aim again %s", source, advice)
    except (Error, OSError, MemoryError) as error:
        report.error = explain(error)
    return report
