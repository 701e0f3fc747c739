"""Intersection over union (IoU) of upright boxes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

Box = tuple[float, float, float, float]  # x, y, width, height


def iou_matrix(rows: Any, columns: Any) -> np.ndarray:
    """The IoU of each of one list of boxes with each of another."""
    (left, top, width, height), (x, y, w, h) = np.reshape(rows, (-1, 4)).T[:, :, None], np.reshape(columns, (-1, 4)).T
    across = np.maximum(np.minimum(x + w, left + width) - np.maximum(x, left), 0)
    shared = across * np.maximum(np.minimum(y + h, top + height) - np.maximum(y, top), 0)
    return np.asarray(shared / np.where(shared > 0, w * h + width * height - shared, 1))


def iou(a: Sequence[float], b: Sequence[float]) -> float:
    return float(iou_matrix(a, b)[0, 0])
