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
from .crops import crops_of, poses_of, shaken, varied
from .network import Network, best_texts, same, text_losses
from .styles import NEW_ROW, UNKNOWN
from .tiles import Tile, filmed, rendered_tile

_BATCH, _STEPS = 48, 500  # of a round
_USES = 5  # of each rendered tile, through different corners
_REAL_SHARE, _MOST_REAL_USES = 0.25, 40  # in a round
_MISPLACED = 0.02  # the share of crops that miss a part of their plate
_WARM_UP, _TRUSTING = 60, 3000  # steps
_COOLING = (0.32, 0.64, 1), (1, 1 / 3, 0)  # shares of the steps, and of the rate then
_SURELY_MISLABELLED = 7.0  # a loss, in nats


def learn(
    job: Job, network: Network, real: Sequence[Tile], behind: Sequence[Image.Image], steps: int, rate: float
) -> None:
    matrices = [layer.weight for layer in network.layers[1:]]
    others = [p for p in network.parameters() if all(p is not matrix for matrix in matrices)]
    optimisers = [Muon(matrices, {"decay": 0.05}), torch.optim.AdamW(others, weight_decay=0.01, fused=True)]
    parts: list[torch.nn.Module | torch.optim.Optimizer] = [network, *optimisers]
    done = 0
    if saved := job.restore("network"):
        done = int(saved["steps"])
        for part, state in zip(parts, torch.load(io.BytesIO(saved["state"].tobytes()), weights_only=True)):
            part.load_state_dict(state)
    network.train()
    for first in range(done, steps, _STEPS):
        rng, last, start = job.rng("round", first), min(first + _STEPS, steps), time.process_time()
        tiles, figures = _round_tiles(rng, real, behind, (last - first) * _BATCH), []
        for step in range(first, last):
            batch = tiles[(step - first) * _BATCH :][:_BATCH]
            loss, right = _loss(rng, network, batch, sceptical=step > min(steps / 4, _TRUSTING))
            network.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 10)
            share = min((step + 1) / _WARM_UP, float(np.interp(step / steps, *_COOLING)))
            for optimiser in optimisers:
                optimiser.param_groups[0]["lr"] = rate * share
                optimiser.step()
            figures.append((loss.item(), right))
        torch.save([part.state_dict() for part in parts], stream := io.BytesIO())
        job.save("network", {"steps": last, "state": np.frombuffer(stream.getvalue(), np.uint8)})
        mean_loss, right = np.mean(figures, 0)
        say(f"step {last} of {steps}: loss {mean_loss:.2f}, {right:.1%} read, {time.process_time() - start:.0f} s")
    network.eval()


def _round_tiles(rng: Generator, real: Sequence[Tile], behind: Sequence[Image.Image], count: int) -> list[Tile]:
    chosen = [real[i] for i in rng.permutation(len(real) * _MOST_REAL_USES)[: int(count * _REAL_SHARE)] % len(real)]
    tiles = [filmed(rng, tile) if index % 2 else tile for index, tile in enumerate(chosen)]
    tiles += [rendered_tile(rng, behind) for _ in range((count - len(tiles)) // _USES + 1)] * _USES
    return [tiles[index] for index in rng.permutation(count)]


def _loss(rng: Generator, network: Network, tiles: list[Tile], sceptical: bool) -> tuple[torch.Tensor, float]:
    """Also gives the share that is read right. If `sceptical`, real labels that seem surely wrong stop counting."""
    poses, texts = shaken(rng, poses_of(tiles)), [tile.text for tile in tiles]
    for index in np.flatnonzero(rng.random(len(tiles)) < _MISPLACED):
        lost = rng.uniform(0.25, 0.5)
        poses[index, 0] += rng.choice((-0.5, 0.5)) * lost * poses[index, 1]
        poses[index, 1] *= 1 - lost
        texts[index] = None
    rows, doubts = network(varied(rng, crops_of(tiles, poses, network.lens)))

    # A rendered plate of one row is read in the lower; a real label does not say where its rows part.
    targets = [t if tile.real or NEW_ROW in t else NEW_ROW + t for tile in tiles for t in [tile.text or ""]]
    losses, real = text_losses(rows, targets), torch.tensor([tile.real for tile in tiles])
    if sceptical:
        levelled = -torch.logaddexp(-losses, torch.tensor(-_SURELY_MISLABELLED))
        losses = torch.where(real, 0.9 * levelled + 0.1 * losses, losses)
    losses = losses * torch.tensor([0 if text is None else 0.3 if UNKNOWN in text else 1 for text in texts])
    right = [bool(text and UNKNOWN not in text and same(text, read)) for text, read in zip(texts, best_texts(rows))]
    doubt = functional.binary_cross_entropy_with_logits(doubts, 1 - torch.tensor(right, dtype=torch.float32))
    return losses.mean() + 2 * doubt, float(np.mean(right))
