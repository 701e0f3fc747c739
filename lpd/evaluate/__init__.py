"""Scores a detector on labelled pictures."""

from .boxes import iou, iou_matrix
from .gallery import save_worst
from .scoring import evaluate, evaluate_each
from .tally import Detection, Tally, Target

__all__ = ["Detection", "Tally", "Target", "evaluate", "evaluate_each", "iou", "iou_matrix", "save_worst"]
