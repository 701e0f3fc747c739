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
        self._idle = [self._new_workspace(finds_weak=allow is not None)]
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
        found = self._locate(image)
        return self._read(self._reader, image, found) if self._reader else found

    def _detect_file(self, file: PictureFile) -> tuple[list[Plate], np.ndarray]:
        """The plates, and the pixels that were searched."""
        searched = file.pixels() if self.needs_colour else file.luma()
        return self.detect(searched), searched

    def _read(self, reader: Reader, image: Any, found: list[Plate]) -> list[Plate]:
        plates = reader.read(image, found, self._allow)
        if not any(plate.text for plate in plates) and self._may_be_a_plate(image):
            (whole,) = reader.read(image, [whole_picture(image)], self._allow)
            if whole.text and whole.text_score >= self.threshold:
                return [whole]
        if self._allow is None:
            return plates
        return [plate for plate in plates if plate.score >= self.threshold or getattr(plate, "entry", None)]

    def _may_be_a_plate(self, image: Any) -> bool:
        """A plate cut out inside its rim is mere lettering to the search. No camera's frame has its shape."""
        confined = self._zones or self._numbers["min_size"] or self._numbers["max_size"]
        return not confined and image.height < max(_LEAST_FRAME_HEIGHT, image.width / 2)

    def _locate(self, image: Any) -> list[Plate]:
        try:
            workspace = self._idle.pop()
        except IndexError:
            workspace = self._new_workspace(finds_weak=self._allow is not None)
        detector, plates, count = workspace
        try:
            check(lib.lpd_detect(detector, image, plates, count))
            return copy_plates(plates[0], count[0])
        finally:
            self._idle.append(workspace)

    def __reduce__(self) -> tuple[Any, ...]:
        reading: dict[str, Any] = {"read": self._reader.data, "allow": self._allow} if self._reader else {}
        return partial(type(self), zones=self._zones, **reading, **self._numbers), (self._data,)

    def _new_workspace(self, finds_weak: bool = False, searched: tuple[Zone, ...] = ()) -> tuple[Any, Any, Any]:
        """An `lpd_detector *` that frees itself, and the two places where it leaves its result."""
        options = ffi.new("lpd_options *", lib.lpd_default_options(self._model))
        for name, value in self._numbers.items():
            if value is not None:
                try:
                    setattr(options, name, value)
                except (TypeError, OverflowError):
                    raise OptionError(f"{name} must be a number, not {value!r}") from None
        if finds_weak and options.threshold <= 1:  # a higher one is left for the core to refuse
            options.threshold *= lib.LPD_WEAK_PERCENT / 100
        searched = searched or self._zones
        points = [ffi.new("lpd_point[]", zone.points) for zone in searched]
        zones = ffi.new("lpd_zone[]", [(p, len(p), bool(zone.exclude)) for p, zone in zip(points, searched)])
        options.zones, options.zone_count = zones, len(zones)
        created = ffi.new("lpd_detector **")
        check(lib.lpd_detector_new(self._model, options, created))
        # The destructor holds the model, which must stay loaded while a Tracker searches with this workspace.
        detector = ffi.gc(created[0], lambda detector, _model=self._model: lib.lpd_detector_free(detector))
        return detector, ffi.new("const lpd_plate **"), ffi.new("int32_t *")
