"""The detector: a model, its options, and the core's workspaces."""

from __future__ import annotations

import os
from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING, Any

from ._native import check, ffi, lib
from .errors import OptionError
from .frames import image_view
from .model import DEFAULT_MODEL, READER, ModelSource, load_model, name_of, read_model
from .plates import Plate, copy_plates, whole_picture
from .reading import Reader, checked_list
from .zones import Zone, zone_tuple

if TYPE_CHECKING:
    import numpy as np

    from ._io.picture_file import PictureFile
    from .listing import Allowed

_LEAST_FRAME_HEIGHT = 240
_SURE_TEXT = 0.95  # signs and badges that are nearly taken for plates seldom read so well


class Detector:
    """Finds plates in one frame after another. It can be shared between threads, and pickled.

    `model` is a shipped model's name, a path, or a model file's bytes. `threshold` is the least score reported,
    by default the model's own. `min_size` and `max_size` bound sqrt(width * height) of a plate, in pixels.
    With `read`, which is True or a reader model, plates also have a `text`. `allow` is a list of known plates to
    match them against, and implies `read`.
    """

    def __init__(
        self,
        model: ModelSource = DEFAULT_MODEL,
        *,
        threshold: float | None = None,
        min_size: float | None = None,
        max_size: float | None = None,
        zones: Iterable[Zone] = (),
        read: bool | ModelSource = False,
        allow: Allowed | None = None,
    ) -> None:
        self._data = read_model(model)
        self._model = load_model(self._data, name_of(model))
        reader = READER if isinstance(read, (bool, type(None))) else read
        self._allow = checked_list(allow)
        self._reader = Reader(reader) if read not in (False, None) or allow is not None else None
        self._numbers: dict[str, Any] = {"threshold": threshold, "min_size": min_size, "max_size": max_size}
        self._zones = zone_tuple(zones)
        # A call borrows a workspace, so threads run side by side and a fork inherits no held lock.
        self._idle = [self._new_workspace()]
        self._isa: str = ffi.string(lib.lpd_detector_isa(self._idle[0][0])).decode()

    @property
    def method(self) -> str:
        """The model's method: "cascade", "texture" or "columns"."""
        return str(ffi.string(lib.lpd_model_method(self._model)).decode())

    @property
    def needs_colour(self) -> bool:
        """Whether the model refuses grey frames."""
        return bool(lib.lpd_model_needs_colour(self._model))

    @property
    def threshold(self) -> float:
        given = self._numbers["threshold"]
        return float(lib.lpd_model_threshold(self._model) if given is None else given)

    @property
    def zones(self) -> tuple[Zone, ...]:
        return self._zones

    @property
    def reads(self) -> bool:
        """Whether plates are given a text."""
        return self._reader is not None

    @property
    def isa(self) -> str:
        """The instruction set in use."""
        return self._isa

    def detect(
        self,
        frame: object,
        format: str | None = None,
        *,
        width: int | None = None,
        height: int | None = None,
        stride: int | None = None,
    ) -> list[Plate]:
        """The plates in a picture file, a Pillow image, a uint8 array or a buffer of bytes, best first.

        `format` is gray, rgb, bgr, rgba, bgra, i420, nv12 or yuyv; an array's shape implies gray, rgb or rgba.
        A flat buffer needs `width` and `height`, and `stride` (bytes) if its rows are padded. For an array,
        they cut off padding.
        """
        if isinstance(frame, (str, os.PathLike)) and format is width is height is stride is None:
            from ._io.picture_file import PictureFile

            return self._detect_file(PictureFile(frame))[0]
        image, _owner = image_view(frame, format, width, height, stride)
        found, near_miss = self._locate(image)
        return self._read(self._reader, image, found, near_miss) if self._reader else found

    def _detect_file(self, file: PictureFile) -> tuple[list[Plate], np.ndarray]:
        """The plates, and the pixels that were searched."""
        searched = file.pixels() if self.needs_colour else file.luma()
        return self.detect(searched), searched

    def _read(self, reader: Reader, image: Any, found: list[Plate], near_miss: list[Plate]) -> list[Plate]:
        plates = reader.read(image, found, self._allow)
        last_chance = not found and self._numbers["threshold"] is None
        if last_chance or self._allow is not None:
            weak = reader.read(image, near_miss, self._allow)
            plates += [p for p in weak if getattr(p, "entry", None) or (last_chance and p.text_score >= _SURE_TEXT)]
        if not any(plate.text for plate in plates) and self._may_be_a_plate(image):
            (whole,) = reader.read(image, [whole_picture(image)], self._allow)
            if whole.text and whole.text_score >= self.threshold:
                return [whole]
        return plates

    def _may_be_a_plate(self, image: Any) -> bool:
        """A plate cut out inside its rim is mere lettering to the search. No camera's frame has its shape."""
        confined = self._zones or self._numbers["min_size"] or self._numbers["max_size"]
        return not confined and image.height < max(_LEAST_FRAME_HEIGHT, image.width / 2)

    def _locate(self, image: Any) -> tuple[list[Plate], list[Plate]]:
        """The plates and, for the reader, the box that most nearly was one."""
        try:
            workspace = self._idle.pop()
        except IndexError:
            workspace = self._new_workspace()
        detector, plates, count = workspace
        try:
            check(lib.lpd_detect(detector, image, plates, count))
            near_miss = self._reader and lib.lpd_detector_near_miss(detector)
            return copy_plates(plates[0], count[0]), copy_plates(near_miss, 1) if near_miss else []
        finally:
            self._idle.append(workspace)

    def __reduce__(self) -> tuple[Any, ...]:
        reading: dict[str, Any] = {"read": self._reader.data, "allow": self._allow} if self._reader else {}
        return partial(type(self), zones=self._zones, **reading, **self._numbers), (self._data,)

    def _new_workspace(self, searched: tuple[Zone, ...] = ()) -> tuple[Any, Any, Any]:
        """An `lpd_detector *` that frees itself, and the two places where it leaves its result."""
        options = ffi.new("lpd_options *", lib.lpd_default_options(self._model))
        for name, value in self._numbers.items():
            if value is not None:
                try:
                    setattr(options, name, value)
                except (TypeError, OverflowError):
                    raise OptionError(f"{name} must be a number, not {value!r}") from None
        searched = searched or self._zones
        points = [ffi.new("lpd_point[]", zone.points) for zone in searched]
        zones = ffi.new("lpd_zone[]", [(p, len(p), bool(zone.exclude)) for p, zone in zip(points, searched)])
        options.zones, options.zone_count = zones, len(zones)
        created = ffi.new("lpd_detector **")
        check(lib.lpd_detector_new(self._model, options, created))
        # The destructor holds the model, which must stay loaded while a Tracker searches with this workspace.
        detector = ffi.gc(created[0], lambda detector, _model=self._model: lib.lpd_detector_free(detector))
        return detector, ffi.new("const lpd_plate **"), ffi.new("int32_t *")
