"""Picks a varied set of frames from footage, and drafts their labels for a person to correct."""

from __future__ import annotations

import json
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from .._io.encoding import encode
from .._io.files import write_atomically, write_new
from .._native import lib
from ..detector import Detector
from ..errors import OptionError
from ..model import DEFAULT_MODEL, ModelSource
from ..plates import Plate

MOST_FRAMES = 60
KINDS = ("doubtful", "miss", "found", "empty")  # in the order in which they are worth a person's time
_DRAFT_SCORE, _DRAFT_SIZE = 0.3, 0.7  # of the threshold and of the smallest size: a box is quicker deleted than drawn
_THUMBNAIL, _SAMPLED = (64, 36), 100
_CHANGE = 20  # grey levels by which a thumbnail's pixel differs when it shows something else
_REPEAT, _VEHICLE = 0.03, 0.08  # shares of changed pixels: fewer are the same scene, and more are something large


@dataclass
class _Frame:
    name: str
    jpeg: bytes
    size: tuple[int, int]
    thumbnail: np.ndarray
    plates: list[Plate]
    kind: str


class FramePicker:
    """Holds at most `most` frames, however long the footage. Zones play no part, since every plate needs a label."""

    def __init__(
        self,
        folder: Path,
        model: ModelSource = DEFAULT_MODEL,
        threshold: float | None = None,
        min_size: float | None = None,
        most: int = MOST_FRAMES,
    ) -> None:
        if (folder / "annotations.json").exists():
            raise OptionError(f"{folder} holds labels already, which may be corrected ones: give a new folder")
        self._folder, self._model, self._min_size, self._most = folder, model, min_size, most
        self._threshold = Detector(model, threshold=threshold).threshold
        self._eager: tuple[float, Detector] | None = None
        self._frames: list[_Frame] = []
        self._distances = np.zeros((0, 0))
        self._seen = 0
        self._sample: dict[int, np.ndarray] = {}  # thumbnails from all through the footage, for its usual scene
        self._rng = np.random.default_rng(0)

    def add(self, name: str, pixels: np.ndarray) -> None:
        """Considers a grey or RGB frame. `name` ends its file's name."""
        image = Image.fromarray(pixels)
        plates, kind = self._search(pixels)
        thumbnail = np.asarray(image.resize(_THUMBNAIL, reducing_gap=1).convert("L"), np.int16)
        self._seen += 1
        slot = self._seen - 1 if self._seen <= _SAMPLED else int(self._rng.integers(self._seen))  # reservoir sampling
        if slot < _SAMPLED:
            self._sample[slot] = thumbnail
        # A scene that the model sees now one way and now another is worth a frame of each.
        distances = [_changed(thumbnail, other.thumbnail) if other.kind == kind else 1 for other in self._frames]
        if min(distances, default=1) < _REPEAT:
            return
        self._frames.append(_Frame(name, encode(image, ".jpg"), image.size, thumbnail, plates, kind))
        self._distances = np.pad(self._distances, (0, 1), constant_values=np.inf)
        self._distances[-1, :-1] = self._distances[:-1, -1] = distances
        if len(self._frames) > self._most:
            self._drop_the_least_novel()

    def save(self) -> str:
        """Writes the frames and annotations.json, and returns a line that says what they are."""
        if not self._frames:
            return f"{self._folder}: no frame was read, so nothing is saved"
        self._mark_misses()
        frames = sorted(self._frames, key=lambda frame: KINDS.index(frame.kind))
        self._folder.mkdir(parents=True, exist_ok=True)
        names = [
            write_new(self._folder, f"{number:03}-{frame.kind}-{frame.name}", ".jpg", frame.jpeg).name
            for number, frame in enumerate(frames, 1)
        ]
        write_atomically(self._folder / "annotations.json", json.dumps(_coco(frames, names), indent=1).encode())
        counts = ", ".join(f"{sum(frame.kind == kind for frame in frames)} {kind}" for kind in KINDS)
        return f"{self._folder}: saved {len(frames)} frame(s) with draft labels: {counts}"

    def _search(self, pixels: np.ndarray) -> tuple[list[Plate], str]:
        smallest = self._min_size or lib.lpd_default_min_size(pixels.shape[1], pixels.shape[0])
        if not self._eager or self._eager[0] != smallest:
            threshold, min_size = _DRAFT_SCORE * self._threshold, max(_DRAFT_SIZE * smallest, lib.LPD_MIN_PLATE)
            self._eager = smallest, Detector(self._model, threshold=threshold, min_size=min_size)
        plates = self._eager[1].detect(pixels)
        if any(plate.score < self._threshold or plate.box[2] * plate.box[3] < smallest**2 for plate in plates):
            return plates, "doubtful"
        return plates, "found" if plates else "empty"

    def _drop_the_least_novel(self) -> None:
        """From the commonest kind, or the side of one long lorry would crowd out all the plates."""
        kinds = [frame.kind for frame in self._frames]
        commonest = Counter(kinds).most_common(1)[0][0]
        novelty = np.where(np.array(kinds) == commonest, self._distances.min(0), np.inf)
        # The later of the closest pair: dropping the earlier would eat a slow change away from its start.
        index = int(np.flatnonzero(novelty == novelty.min())[-1])
        del self._frames[index]
        self._distances = np.delete(np.delete(self._distances, index, 0), index, 1)

    def _mark_misses(self) -> None:
        """A frame without a box may be a miss if something large is in it that is not there usually."""
        usual = np.median(list(self._sample.values()), axis=0)
        for frame in self._frames:
            if frame.kind == "empty" and _changed(frame.thumbnail, usual) > _VEHICLE:
                frame.kind = "miss"


def _changed(first: np.ndarray, second: np.ndarray) -> float:
    return np.count_nonzero(np.abs(first - second) > _CHANGE) / first.size


def _coco(frames: list[_Frame], names: list[str]) -> dict[str, Any]:
    images: list[dict[str, Any]] = []
    annotations: list[dict[str, Any]] = []
    for number, (frame, name) in enumerate(zip(frames, names), 1):
        images.append({"id": number, "file_name": name, "width": frame.size[0], "height": frame.size[1]})
        for plate in frame.plates:
            box = [round(value, 1) for value in plate.box]
            # No polygon: Label Studio would show it as a second label on the same plate.
            shape = {"bbox": box, "area": round(box[2] * box[3], 1), "segmentation": [], "iscrowd": 0}
            annotations.append({"id": len(annotations) + 1, "image_id": number, "category_id": 1, **shape})
    # Until a person has looked, a missed plate must not be taught as background. The tools' exports drop this flag.
    info = {"description": "Model-labelled drafts, to be corrected", "all_plates_labelled": False}
    categories = [{"id": 1, "name": "plate", "supercategory": ""}]
    return {"info": info, "licenses": [], "categories": categories, "images": images, "annotations": annotations}
