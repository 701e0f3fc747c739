"""Trains the network in rounds, each on freshly rendered tiles, with a checkpoint after each."""

from __future__ import annotations

import io
import time
from collections.abc import Sequence

import numpy as np
import torch
from numpy.random import Generator
from PIL import Image
from torch.nn import functional

from ..cascade.muon import Muon
from ..job import Job, say
from .calibration import PRIOR, guesses
from .crops import USUAL_RENDERED, Lens, crops_of, poses_of, shaken, usual_crops, varied
from .model import network_record, reader_file
from .network import Network, best_texts, same, text_losses
from .styles import NEW_ROW, UNKNOWN
from .tiles import Tile, filmed, rendered_tile

_BATCH, _STEPS = 48, 500  # of a round
_USES = 5  # of each rendered tile, through different corners
_REAL_SHARE, _MOST_REAL_USES = 0.25, 40  # in a round
_CUT, _INVERTED = 0.03, 0.015  # the shares of crops that miss a part of their plate, and that are light on dark
_WARM_UP, _TRUSTING = 60, 2000  # steps
_FIRST_LABELLING, _LABELLING, _SURE = 10_000, 5000, 0.85  # a step, the steps to the next, and the least score
_HALF_WEIGHT, _SURELY_MISLABELLED = 4.0, 6.0  # losses, in nats


def learn(
    job: Job, network: Network, real: Sequence[Tile], behind: Sequence[Image.Image], steps: int, rate: float
) -> None:
    matrices = [layer.weight for layer in network.layers[1:]]
    others = [p for p in network.parameters() if all(p is not matrix for matrix in matrices)]
    optimisers = [Muon(matrices, {"decay": 0.04}), torch.optim.AdamW(others, weight_decay=0.01, fused=True)]
    parts: list[torch.nn.Module | torch.optim.Optimizer] = [network, *optimisers]
    done, texts = 0, [tile.text or "" for tile in real]
    if saved := job.restore("reader"):
        done, texts = int(saved["steps"]), saved["texts"].tolist()
        for part, state in zip(parts, torch.load(io.BytesIO(saved["state"].tobytes()), weights_only=True)):
            part.load_state_dict(state)
    for first in range(done, steps, _STEPS):
        rng, last, start = job.rng("round", first), min(first + _STEPS, steps), time.process_time()
        if first >= _FIRST_LABELLING and first % _LABELLING == 0:
            texts = _with_own_texts(rng, network.eval(), real, behind)
        known = [tile._replace(text=text) for tile, text in zip(real, texts) if text]
        tiles, figures = _round_tiles(rng, known, behind, (last - first) * _BATCH), []
        network.train()
        for step in range(first, last):
            batch = tiles[(step - first) * _BATCH :][:_BATCH]
            loss, right = _loss(rng, network, batch, sceptical=step > min(steps / 4, _TRUSTING))
            network.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 10)
            share = _rate_share(step, steps)
            for optimiser in optimisers:
                optimiser.param_groups[0]["lr"] = rate * share
                optimiser.step()
            figures.append((loss.item(), right))
        torch.save([part.state_dict() for part in parts], stream := io.BytesIO())
        job.save("reader", {"steps": last, "texts": texts, "state": np.frombuffer(stream.getvalue(), np.uint8)})
        mean_loss, right = np.mean(figures, 0)
        say(f"step {last} of {steps}: loss {mean_loss:.2f}, {right:.1%} read, {time.process_time() - start:.0f} s")
    network.eval()


def _with_own_texts(rng: Generator, network: Network, real: Sequence[Tile], behind: Sequence[Image.Image]) -> list[str]:
    """Each plate's text. One that came without gets the network's, if its looks together are sure."""
    rendered = [rendered_tile(rng, behind) for _ in range(USUAL_RENDERED)]
    record = network_record(network, usual_crops(rendered, real, network.lens))
    own = guesses(reader_file(record, PRIOR, 0), [tile for tile in real if not tile.text])
    texts = [tile.text or (guess.text if (guess := next(own)).score > _SURE else "") for tile in real]
    say(f"{sum(map(bool, texts))} of {len(real)} real plates now have a text")
    return texts


def _rate_share(step: int, steps: int) -> float:
    """A short warm-up, a slow fall, and a fast one to nothing in the last quarter."""
    return min((step + 1) / _WARM_UP, 1 - 0.75 * step / steps, 1.75 * (1 - step / steps))


def _round_tiles(rng: Generator, real: Sequence[Tile], behind: Sequence[Image.Image], count: int) -> list[Tile]:
    chosen = [real[i] for i in rng.permutation(len(real) * _MOST_REAL_USES)[: int(count * _REAL_SHARE)] % len(real)]
    tiles = [filmed(rng, tile) if index % 2 else tile for index, tile in enumerate(chosen)]
    tiles += [rendered_tile(rng, behind) for _ in range((count - len(tiles)) // _USES + 1)] * _USES
    return [tiles[index] for index in rng.permutation(count)]


def _loss(rng: Generator, network: Network, tiles: list[Tile], sceptical: bool) -> tuple[torch.Tensor, float]:
    """Also gives the share that is read right. If `sceptical`, real labels that seem surely wrong hardly count."""
    crops, spoilt = _crops(rng, tiles, network.lens)
    rows, doubts = network(crops)

    # A rendered plate of one row is read in the lower; a real label does not say where its rows part.
    targets = [t if tile.real or NEW_ROW in t else NEW_ROW + t for tile in tiles for t in [tile.text or ""]]
    losses, texts = text_losses(rows, targets), [tile.text for tile in tiles]
    weights = np.array([0 if text is None else 0.4 if UNKNOWN in text else 1.0 for text in texts]) * ~spoilt
    if sceptical:
        weights[(losses.detach().numpy() > _SURELY_MISLABELLED) & [tile.real for tile in tiles]] *= 0.15
    # Illegible plates have the largest gradients and teach the least, so the loss is flattened.
    reading = (_HALF_WEIGHT * torch.log1p(losses / _HALF_WEIGHT) * torch.from_numpy(weights).float()).mean()
    right = [bool(text and UNKNOWN not in text and same(text, read)) for text, read in zip(texts, best_texts(rows))]
    doubt = functional.binary_cross_entropy_with_logits(doubts, 1 - torch.tensor(right, dtype=torch.float32))
    return reading + doubt, float(np.mean(right))


def _crops(rng: Generator, tiles: list[Tile], lens: Lens) -> tuple[np.ndarray, np.ndarray]:
    """The crops, and which of them are spoilt: the network need not read those, but must know when it fails to."""
    poses, cut = shaken(rng, poses_of(tiles)), rng.random(len(tiles)) < _CUT
    for index in np.flatnonzero(cut):
        lost = rng.uniform(0.12, 0.5)
        poses[index, 0] += rng.choice((-0.5, 0, 0.5)) * lost * poses[index, 1]
        poses[index, 1] *= 1 - lost
    crops, inverted = varied(rng, crops_of(tiles, poses, lens)), rng.random(len(tiles)) < _INVERTED
    crops[inverted] = 127 - crops[inverted]
    return crops, cut | inverted
