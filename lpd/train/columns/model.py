"""The body of a `columns` model (see docs/columns.md), written and read back."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..._native import lib
from ..records import STAGE, ferns_record, floats, ints, model_file, read_header


class Pairing(NamedTuple):
    """As `lpd_pairing`: shares are percentages of the left column's height."""

    shortest: int = 6
    tallest: int = 24
    top_pixels: int = 0
    top_share: int = 50
    height_share: int = 25
    reach_share: int = 750
    least_aspect: int = 100


class Voting(NamedTuple):
    enclose: bool = False
    least_iou: float = 0
    worth: float = 0.05
    gain: float = 1
    bias: float = -4


def constant_stage(vote: int, floor: int) -> np.ndarray:
    stages = np.zeros(1, STAGE)
    stages["ferns"]["votes"], stages["floors"] = vote, floor
    return stages


class Look(NamedTuple):
    """By default it accepts nothing and moves nothing."""

    verdict: np.ndarray = constant_stage(0, 1)
    sides: tuple[np.ndarray, ...] = (constant_stage(lib.LPD_STILL_VOTE, 0),) * 4


class Model(NamedTuple):
    bridge_gaps: bool = True
    follow_neighbours: bool = True
    second_pass: bool = True
    pairing: Pairing = Pairing()
    voting: Voting = Voting()
    looks: tuple[Look, ...] = (Look(),) * lib.LPD_LOOKS
    threshold: float = 0.5

    def with_look(self, number: int, look: Look) -> Model:
        return self._replace(looks=(*self.looks[:number], look, *self.looks[number + 1 :]))

    def file(self) -> bytes:
        body = ints(self.bridge_gaps, self.follow_neighbours, self.second_pass, *self.pairing, self.voting.enclose)
        body += floats(*self.voting[1:])
        body += b"".join(ferns_record(ferns) for look in self.looks for ferns in (look.verdict, *look.sides))
        return model_file("columns", self.threshold, body)


def read_columns(data: bytes) -> Model:
    """From a file that the core has accepted."""
    threshold, fields = read_header(data)
    gaps, neighbours, second_pass = map(bool, fields.ints(3))
    pairing = Pairing(*fields.ints(len(Pairing._fields)))
    voting = Voting(bool(*fields.ints(1)), *fields.floats(4))
    looks = tuple(Look(fields.ferns(), tuple(fields.ferns() for _ in range(4))) for _ in range(lib.LPD_LOOKS))
    return Model(gaps, neighbours, second_pass, pairing, voting, looks, threshold)
