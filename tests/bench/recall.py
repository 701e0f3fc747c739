"""Compares models at the same rate of false boxes, whatever their thresholds."""

import numpy as np


def recall_at(tally, false_per_image):
    false = tally.false_boxes[int(false_per_image * tally.pictures) :]
    return tally.above(np.nextafter(false[0].score, 1) if false else 0).recall()
