"""Aids to setting a camera up: aiming it, explaining a missed plate, and timing the box."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple


class Diagnosis(NamedTuple):
    """Which of them are wanted, and where their pictures go."""

    benchmark: bool = False
    explain: Path | None = None
    aim: Path | None = None
