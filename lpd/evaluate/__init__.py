"""Scores a detector on labelled pictures."""

from .gallery import save_worst
from .scoring import evaluate, evaluate_each
from .tally import Detection, Tally, Target, overlap

__all__ = ["Detection", "Tally", "Target", "evaluate", "evaluate_each", "overlap", "save_worst"]
