"""A cubic SVM from scikit-learn's solver, and the few vectors that stand in for its thousands."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from sklearn.svm import SVC

from ..records import Filters, svm_record

_SURE = 1.5  # beyond this margin, a fit only has to be as sure
_BATCH = 512
_RATE = 0.01


@dataclass(frozen=True)
class Space:
    """The coordinates in which the kernel's dot product is taken. They fold into the exported vectors.

    Raw patterns differ mostly in brightness. Partly evening out the spread lets strokes and hue count too.
    """

    mean: np.ndarray
    axes: np.ndarray

    @staticmethod
    def of(patterns: np.ndarray) -> Space:
        variances, axes = np.linalg.eigh(np.cov(patterns.T))
        gains = (variances.clip(0) + 0.02 * variances.mean() + 1e-3) ** -0.3
        gains /= np.sqrt(max(gains**2 @ variances, 1e-3))
        return Space(patterns.mean(0), axes * gains)

    def __call__(self, patterns: np.ndarray) -> np.ndarray:
        return (patterns - self.mean.astype(np.float32)) @ self.axes.astype(np.float32)


@dataclass(frozen=True)
class CubicSum:
    """The margin is `bias` plus the sum of (vector . x + offset) ** 3, with x in `space`."""

    space: Space
    vectors: np.ndarray
    offsets: np.ndarray
    bias: float

    def margins(self, patterns: np.ndarray) -> np.ndarray:
        vectors, offsets = self.vectors.T.astype(np.float32), self.offsets.astype(np.float32)
        parts = (self.space(part) @ vectors + offsets for part in np.array_split(patterns, len(patterns) // 128 + 1))
        return np.concatenate([np.einsum("ij,ij->i", part * part, part) for part in parts]) + self.bias

    def record(self) -> bytes:
        weights = self.vectors @ self.space.axes.T
        filters = Filters(weights, self.offsets - weights @ self.space.mean)
        return svm_record(3, self.bias, filters, float(self.space.mean.mean()))


def solve(space: Space, plates: np.ndarray, others: np.ndarray) -> SVC:
    svc = SVC(C=0.1, kernel="poly", degree=3, gamma=3, coef0=1, class_weight="balanced", cache_size=600)
    return svc.fit(space(np.concatenate([plates, others])), np.repeat([1, 0], [len(plates), len(others)]))


def expansion(space: Space, svc: SVC) -> CubicSum:
    roots = np.cbrt(svc.dual_coef_[0])
    return CubicSum(space, roots[:, None] * svc.gamma * svc.support_vectors_, roots * svc.coef0, svc.intercept_[0])


def reduce(rng: Generator, full: CubicSum, patterns: np.ndarray, count: int, steps: int) -> CubicSum:
    """`count` free vectors that give the full SVM's margins on `patterns`, the only part of space that matters."""
    start = CubicSum(full.space, rng.normal(0, 0.3, (count, patterns.shape[1])), np.resize([0.5, -0.5], count), 0)
    return _fit(rng, start, patterns, full.margins(patterns), steps)


def polish(rng: Generator, reduced: CubicSum, plates: np.ndarray, others: np.ndarray, steps: int) -> CubicSum:
    """Lowers a reduced set's hinge loss over many more patterns than the solver could take."""
    targets = np.repeat([np.inf, -np.inf], [len(plates), len(others)])
    return _fit(rng, reduced, np.concatenate([plates, others]), targets, steps)


def _fit(rng: Generator, start: CubicSum, patterns: np.ndarray, targets: np.ndarray, steps: int) -> CubicSum:
    """Adam on a Huber loss. The last row of the values is the offsets, and the last column holds only the bias."""
    inputs = np.column_stack([start.space(patterns), np.ones(len(patterns), np.float32)])
    targets = targets.astype(np.float32)
    values, gradient, mean, square = np.zeros((4, inputs.shape[1], len(start.vectors) + 1), np.float32)
    values[:-1, :-1], values[-1, :-1], values[-1, -1] = start.vectors.T, start.offsets, start.bias
    for step in range(1, steps + 1):
        chosen = rng.integers(len(inputs), size=_BATCH)
        batch, wanted = inputs[chosen], targets[chosen]
        outputs = batch @ values[:, :-1]
        squares = outputs * outputs
        errors = (np.einsum("ij,ij->i", squares, outputs) + values[-1, -1] - wanted.clip(-_SURE, _SURE)).clip(-1, 1)
        errors[(abs(wanted) > _SURE) & ((errors > 0) == (wanted > 0))] = 0
        gradient[:, :-1], gradient[-1, -1] = batch.T @ (3 * errors[:, None] * squares), errors.sum()
        mean += 0.1 * (gradient - mean)
        square += 0.01 * (gradient * gradient - square)
        values -= _RATE * min(step / 100, 1) * (1 - step / (steps + 1)) * mean / (np.sqrt(square) + 1e-6)
    fitted = values.astype(float)
    return CubicSum(start.space, fitted[:-1, :-1].T, fitted[-1, :-1], fitted[-1, -1])
