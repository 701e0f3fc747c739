"""Every figure in docs/columns.md.

LPD_DATA=FOLDER python tests/bench/columns_figures.py [SECTION ...]

The sections are candidates, pictures and additions. The last trains six small models, in minutes.
"""

import os
import sys
import tempfile
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
from recall import recall_at
from sections import run_sections

import lpd
from lpd.evaluate import Tally, evaluate_each
from lpd.labels import read_folder
from lpd.model import read_model
from lpd.train.columns.candidates import classify_candidates
from lpd.train.columns.model import Model, Pairing, read_columns
from lpd.train.columns.samples import NEAR_IOU, PLATE_IOU, make_scenes
from lpd.train.columns.trainer import train_from
from lpd.train.job import Job

DATA = Path(os.environ.get("LPD_DATA") or sys.exit("set LPD_DATA to the folder with train/, val/ and test/"))
SHIPPED = read_columns(read_model("columns"))


def folders(pattern):
    return sorted(DATA.glob(pattern)) or sys.exit(f"{DATA} has no {pattern}")


def pictures_in(pattern):
    return tuple(picture for folder in folders(pattern) for picture in read_folder(folder))


def row(name, *cells):
    print(f"{name:44}" + "".join(f"{cell:>13}" for cell in cells), flush=True)


def percent(share, digits=1):
    return "" if np.isnan(share) else f"{100 * share:.{digits}f}"


def candidates():
    def rates(name, scores, plates, others):
        true, accepted = plates[plates | others], scores[plates | others] > 0
        shares = percent(accepted[true].mean()), percent(true[accepted].mean()), percent((true == accepted).mean(), 2)
        row(name, plates.sum(), others.sum(), *shares)

    row("Each candidate, test/openalpr-*", "plates", "others", "TPR", "precision", "accuracy")
    test = pictures_in("test/openalpr-*")
    scores, pairs, last = classify_candidates(SHIPPED._replace(voting=SHIPPED.voting._replace(least_iou=0)), test)
    rates("AdaBoost, by the moved box", scores, last >= PLATE_IOU, last < PLATE_IOU)
    rates("AdaBoost, by the pair, without near misses", scores, pairs >= PLATE_IOU, pairs < NEAR_IOU)
    rates("AdaBoost, by the pair", scores, pairs >= PLATE_IOU, pairs < PLATE_IOU)
    for name, pictures in ("", test), (", val/china-ccpd", pictures_in("val/china-ccpd")):
        scores, pairs, _ = classify_candidates(SHIPPED, pictures)
        rates(f"with the drift rule{name}", scores, pairs >= PLATE_IOU, pairs < PLATE_IOU)


def pictures():
    def scores(name, tally):
        row(name, *(percent(tally.recall(iou)) for iou in (0.5, 0.7, 0.8)), f"{tally.false_per_image:.3f}")

    row("Whole pictures", "R@0.5", "R@0.7", "R@0.8", "false/image")
    enclosing = SHIPPED._replace(voting=SHIPPED.voting._replace(enclose=True))
    detectors, totals = [lpd.Detector(model.file()) for model in (SHIPPED, enclosing)], [Tally(), Tally()]
    for folder in folders("test/openalpr-*"):
        tallies = evaluate_each(detectors, read_folder(folder))
        scores(f"test/{folder.name}", tallies[0])
        totals = [total + tally for total, tally in zip(totals, tallies)]
    scores("test/openalpr-*", totals[0])
    scores("test/openalpr-*, merged as in the paper", totals[1])
    for folder in folders("test/no-plates") + folders("val/*"):
        scores(f"{folder.parent.name}/{folder.name}", *evaluate_each(detectors[:1], read_folder(folder)))


def additions():
    printed = Pairing(top_pixels=5, top_share=0, height_share=10)
    variants = {
        "all four": (Model(), True),
        "without gaps and neighbours": (Model(bridge_gaps=False, follow_neighbours=False), True),
        "without relative tolerances": (Model(pairing=printed), True),
        "without more Haar features": (Model(), False),
        "without the second pass": (Model(second_pass=False), True),
        "none": (Model(False, False, False, printed), False),
    }
    loose = tuple(folders("train/romania-*") + folders("train/vietnam-*"))
    job = partial(Job, pictures_in("train/*"), pictures_in("val/*")[::4], effort=0.2, loose=loose)
    scenes, detectors = lru_cache(None)(lambda: make_scenes(job(Path()))), []
    for model, more_filters in variants.values():
        with tempfile.TemporaryDirectory() as checkpoints:
            trained = train_from(job(Path(checkpoints)), model, scenes, more_filters)
        detectors.append(lpd.Detector(trained.file(), threshold=0))
    row("R@0.5 at so many false/image, effort 0.2", "test, 0.1", "test, 0.25", "val, 0.25", "test CPU ms")
    tallies = (evaluate_each(detectors, pictures_in(pattern)) for pattern in ("test/openalpr-*", "val/*"))
    for name, test, val in zip(variants, *tallies):
        recalls = recall_at(test, 0.1), recall_at(test, 0.25), recall_at(val, 0.25)
        row(name, *map(percent, recalls), f"{test.milliseconds:.2f}")


if __name__ == "__main__":
    run_sections(__doc__, candidates, pictures, additions)
