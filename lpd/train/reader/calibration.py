"""Turns the network's evidence into the chance that a text is right, as the core measures both."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from ..._native import check, ffi, lib
from ...frames import image_view
from ...reading import Reader, text_key
from .crops import poses_of, shaken
from .model import reader_file
from .styles import UNKNOWN
from .tiles import Tile

PRIOR = 0, 0.5, -0.5  # the mean of the network's two opinions
_PRIOR_WEIGHT = 5.0
_SHAKE = 0.6  # a detector's corners are better than those of training
_CORNERS = np.array([[1, -0.5, -0.5], [1, 0.5, -0.5], [1, 0.5, 0.5], [1, -0.5, 0.5]])


class Guess(NamedTuple):
    text: str
    score: float
    terms: tuple[float, float, float]  # what the score weighs


def guesses(model: bytes, tiles: Sequence[Tile]) -> Iterator[Guess]:
    reader, guess = Reader(model).new_workspace().core, ffi.new("lpd_text_guess *")
    for tile in tiles:
        image, _owner = image_view(tile.pixels, None, None, None, None)
        check(lib.lpd_text_study(reader, image, tile.corners.tolist(), guess))
        yield Guess(
            ffi.string(guess.characters).decode(), lib.lpd_text_score(reader, guess), (1, guess.spelling, guess.doubt)
        )


def marked(model: bytes, tiles: Sequence[Tile], rng: Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each tile, through shaken corners: the score, whether the best guess is right, and the score's terms."""
    corners = _CORNERS @ shaken(rng, poses_of(tiles), _SHAKE)
    texts, scores, terms = zip(*guesses(model, [tile._replace(corners=each) for tile, each in zip(tiles, corners)]))
    truths = [text_key(tile.text) if tile.text and UNKNOWN not in tile.text else None for tile in tiles]
    right = [bool(text) and text_key(text) == truth for text, truth in zip(texts, truths)]
    return np.array(scores), np.array(right), np.array(terms)


def calibrated(network: bytes, tiles: Sequence[Tile], rng: Generator) -> list[float]:
    """The score's weights, by logistic regression. Twice, since the score decides how often the core looks."""
    weights = np.array(PRIOR)
    for _ in range(2):
        scores, right, terms = marked(reader_file(network, weights.tolist(), 0), tiles, rng)
        right, terms, weights = right[scores > 0], terms[scores > 0], np.zeros(3)
        for _ in range(20):  # Newton's method
            chances = 0.5 + 0.5 * np.tanh(terms @ weights / 2)
            slope = terms.T @ (chances - right) + _PRIOR_WEIGHT * (weights - PRIOR)
            curvature = (terms.T * chances * (1 - chances)) @ terms + _PRIOR_WEIGHT * np.eye(3)
            weights = weights - np.linalg.solve(curvature, slope)
    return list(weights.tolist())
