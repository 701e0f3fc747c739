"""Single random draws, several times cheaper than the Generator's own scalar methods."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeVar

from numpy.random import Generator

T = TypeVar("T")


def chance(rng: Generator, probability: float) -> bool:
    return rng.random() < probability


def uniform(rng: Generator, low: float, high: float) -> float:
    return low + (high - low) * rng.random()


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(low * (high / low) ** rng.random())


def integer(rng: Generator, low: int, high: int) -> int:
    """From low to high, both included."""
    return low + int((high - low + 1) * rng.random())


def sign(rng: Generator) -> int:
    return 1 if chance(rng, 0.5) else -1


def pick(rng: Generator, choices: Sequence[T]) -> T:
    return choices[int(len(choices) * rng.random())]
