"""Labelled pictures held in memory as lumas, and the odds of drawing each."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

import numpy as np
from numpy.random import Generator
from PIL import Image

from lpd._io.pictures import read_picture
from lpd.labels import Label, Picture

from .chance import chance, pick, uniform
from .scene import LEAST_SIZE, Kind, Mark, bounds, centre, corners_of_box, share_inside, sides, size_of
from .sprites import luma_image

T = TypeVar("T")


class Source(NamedTuple):
    image: Image.Image  # mode L
    marks: list[Mark]
    complete: bool


class Host(NamedTuple):
    """A plate or a lookalike, and the picture that it is in."""

    source: Source
    mark: Mark


class _Urn(Generic[T]):
    def __init__(self, weighted: Sequence[tuple[T, float]]) -> None:
        self.items = [item for item, _ in weighted]
        self._edges = [0.0, *accumulate(weight for _, weight in weighted)]

    def draw(self, rng: Generator, first: int = 0) -> T:
        point = uniform(rng, self._edges[first], self._edges[-1])
        return self.items[bisect_right(self._edges, point, hi=len(self.items)) - 1]


class Stock:
    """Decodes `pictures` once. `loose` names the folders whose boxes are loose."""

    def __init__(self, pictures: Sequence[Picture], loose: Collection[Path] = ()) -> None:
        loose_folders = {Path(folder).resolve() for folder in loose}
        folders: dict[Path, list[Source]] = defaultdict(list)
        for picture in pictures:
            folder = picture.path.absolute().parent.resolve()
            kind = Kind.BOX if loose_folders.isdisjoint([folder, *folder.parents]) else Kind.LOOSE
            image = luma_image(Image.fromarray(read_picture(picture.path)))
            marks = [_mark(label, kind, image.size) for label in picture.labels]
            if picture.lookalike:
                marks.append(Mark(corners_of_box(picture.lookalike), Kind.DECOY))
            folders[folder].append(Source(image, marks, picture.complete))

        hosts: list[tuple[Host, float]] = []
        whole: list[tuple[Source, float]] = []
        for sources in folders.values():
            # One camera gives one picture size, and its hundredth picture teaches less than its first.
            weight = len(sources) ** 0.5 * len({source.image.size for source in sources}) ** 0.27
            plates = [Host(source, mark) for source in sources for mark in source.marks if mark.is_plate]
            plates = [host for host in plates if size_of(host.mark.corners) >= LEAST_SIZE]
            hosts += [(host, weight * _surroundings(host) ** 2 / max(len(plates), len(sources))) for host in plates]
            whole += [(source, weight / len(sources)) for source in sources]
        self._hosts = _Urn(sorted(hosts, key=lambda entry: size_of(entry[0].mark.corners)))
        self._sizes = [size_of(host.mark.corners) for host in self._hosts.items]
        self._lookalikes = [Host(each, mark) for each, _ in whole for mark in each.marks if mark.kind is Kind.DECOY]
        self._marked = _Urn([entry for entry in whole if entry[0].complete and entry[0].marks])
        self._plate_free = _Urn([entry for entry in whole if entry[0].complete and not entry[0].marks])
        self._incomplete = _Urn([entry for entry in whole if not entry[0].complete])

    def host(self, rng: Generator, least_size: float) -> Host | None:
        """A plate of at least that size or, where such are rare, one of the largest quarter."""
        if not self._sizes:
            return None
        return self._hosts.draw(rng, min(bisect_left(self._sizes, least_size), len(self._sizes) * 3 // 4))

    def lookalike(self, rng: Generator) -> Host | None:
        return pick(rng, self._lookalikes) if self._lookalikes else None

    def plate_free(self, rng: Generator) -> Source | None:
        return self._plate_free.draw(rng) if self._plate_free.items else None

    def incomplete(self, rng: Generator) -> Source | None:
        return self._incomplete.draw(rng) if self._incomplete.items else None

    def complete(self, rng: Generator) -> Source | None:
        """A picture whose plates are all labelled. Half of them have no mark."""
        if self._marked.items and (not self._plate_free.items or chance(rng, 0.5)):
            return self._marked.draw(rng)
        return self.plate_free(rng)


def _surroundings(host: Host) -> float:
    """The share of a tile that the picture can fill: little of it, for a close-up."""
    (x, y), (width, height) = centre(host.mark.corners), sides(host.mark.corners)
    tile = (x - 1.5 * width, y - 2.4 * height, x + 1.5 * width, y + 2.4 * height)
    return share_inside(tile, (0, 0, *host.source.image.size))


def _mark(label: Label, box_kind: Kind, frame: tuple[int, int]) -> Mark:
    if label.corners is None:
        mark = Mark(corners_of_box(label.box), box_kind)
    else:
        mark = Mark(np.array(label.corners, np.float32).reshape(4, 2), Kind.EXACT)
    left, top, right, bottom = bounds(mark.corners)
    if min(left, top, frame[0] - right, frame[1] - bottom) < 1.5:
        # The label does not say how much of its plate the frame has cut off, but a sliver shows in its shape.
        mark = Mark(mark.corners, Kind.LOOSE if 1.4 < (right - left) / (bottom - top) < 5.5 else Kind.IGNORED)
    return mark.ignored() if label.ignored else mark
