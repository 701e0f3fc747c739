"""Trains a reader: the network, and then the calibration of its score."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import torch

from ..job import Job, say
from ..records import read_header
from .calibration import calibrated, marked
from .crops import Lens, dark_on_light, usual_crops
from .learning import learn
from .model import network_record, read_network, reader_file
from .network import Network
from .tiles import backdrops, filmed, real_tiles, rendered_tile

_STEPS, _RATE = 42_000, 5e-3
_ADAPTING_STEPS, _ADAPTING_RATE = 375, 4e-4
_RENDERED = 1000  # tiles for the calibration
THRESHOLD = 0.7


def train(job: Job) -> bytes:
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)  # a sure network's probabilities are so small that they would be slow
    torch.manual_seed(job.seed)
    real = [dark_on_light(tile) for tile in real_tiles(job.pictures)]
    behind = backdrops(job.rng("backdrops"), job.pictures)
    say(f"{len(real)} real plates have a text")
    network = read_network(job.base) if job.base else Network(Lens())
    steps, rate = (_ADAPTING_STEPS, _ADAPTING_RATE) if job.base else (_STEPS, _RATE)
    learn(job, network, real, behind, job.scaled(steps), rate)

    rng, val = job.rng("calibration"), real_tiles(job.val)
    rendered = [rendered_tile(rng, behind) for _ in range(min(job.scaled(5 * _RENDERED, 50), _RENDERED))]
    record = network_record(network, usual_crops(rendered, real, network.lens))
    if job.base and not val:  # its own score knows real plates, and one fitted to rendered ones would not
        threshold, fields = read_header(job.base)
        return reader_file(record, fields.floats(3), threshold)
    weights = calibrated(record, rendered + 2 * val + [filmed(rng, tile) for tile in val], rng)
    return reader_file(record, weights, THRESHOLD)


def write_report(model: bytes, job: Job, folder: Path) -> str:
    """Writes report.txt in `folder`, and returns its text."""
    threshold, tiles = read_header(model)[0], real_tiles(job.val or job.pictures)
    lines = [f"reader model, seed {job.seed}, threshold {threshold:.2f}"]
    if tiles:
        lines.append("Scored on --val." if job.val else "Scored on the training plates, which flatters it: give --val.")
        for name, each in ("before", job.base), ("now", model):
            if each:
                scores, right, _ = marked(each, tiles, job.rng("report"))
                sure = scores >= read_header(each)[0]
                shares = f"{np.mean(sure & right):.1%} right, {np.mean(sure & ~right):.1%} wrong"
                lines.append(f"{name}: {shares}, of {len(tiles)} plates read through their labels' shaken corners")
    text = "\n".join(lines)
    (folder / "report.txt").write_text(text + "\n")
    return text
