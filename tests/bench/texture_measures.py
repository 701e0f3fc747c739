"""The paper's measure, and its system B: the same classifier on every pixel, then projection profiles."""

import time

import numpy as np

import lpd
from lpd._io.pictures import read_picture
from lpd._native import ffi, lib
from lpd.diagnose.explain import observe
from lpd.evaluate import iou
from lpd.model import read_model
from lpd.train.records import HEADER_BYTES
from lpd.train.texture.core import ScoreMap

VERDICT_BYTES = lib.LPD_READINGS * ffi.sizeof("lpd_texture_verdict")


def classifier_of(model):
    return read_model(model)[HEADER_BYTES:-VERDICT_BYTES]


def paper_errors(truth, boxes):
    """Misses and false detections for a picture of one plate.

    A box is correct at IoU over 0.8. The box that best covers the plate is otherwise false if it is the larger, and a
    miss if not. The paper leaves the rest open: here every further box is false, and a plate with none is missed.
    """
    best = max(boxes, key=lambda box: iou(box, truth), default=None)
    if best is None or not iou(best, truth):
        return 1, len(boxes)
    if iou(best, truth) > 0.8:
        return 0, len(boxes) - 1
    return (0, len(boxes)) if best[2] * best[3] > truth[2] * truth[3] else (1, len(boxes) - 1)


def runs(profile, share):
    """Where a profile stays over a share of its peak."""
    return np.flatnonzero(np.diff(profile > share * profile.max(), prepend=False, append=False)).reshape(-1, 2).tolist()


def profile_boxes(weights, smallest):
    """Bands from the rows' sums, cut by their columns' sums, and trimmed by the rows again."""
    boxes = []
    for top, bottom in runs(weights.sum(1, np.int32), 0.25):
        for left, right in runs(weights[top:bottom].sum(0, np.int32), 0.2):
            for up, down in runs(weights[top:bottom, left:right].sum(1, np.int32), 0.2):
                width, height = right - left, down - up
                dense = weights[top + up : top + down, left:right].mean() > 0.3 * lib.LPD_FULL_WEIGHT
                if dense and width * height >= smallest**2 and height < width < 6 * height:
                    boxes.append((left, top + up, width, height))
    return boxes


def timed(call, *arguments):
    start = time.thread_time()
    return call(*arguments), time.thread_time() - start


def compare(model, pictures):
    """Systems A and B on the same pictures: per cent missed, per cent false and mean milliseconds of each."""
    detector, scores = lpd.Detector(model), ScoreMap(classifier_of(model))
    systems = (
        lambda pixels: [plate.box for plate in detector.detect(pixels)],
        lambda pixels: profile_boxes(scores.start(pixels).weights(0), 24),
    )
    rows = []
    for picture in pictures:
        pixels = read_picture(picture.path)
        results = [timed(system, pixels) for system in systems]
        rows.append([(*paper_errors(picture.labels[0].box, boxes), seconds) for boxes, seconds in results])
    return np.mean(rows, 0) * (100, 100, 1000)


def never_classified(model, pictures):
    """For each picture, the per cent of the map that was never scored."""
    detector = lpd.Detector(model)
    return [100 * np.mean(observe(detector, read_picture(p.path)).maps["scores"][0].pixels == 0) for p in pictures]
