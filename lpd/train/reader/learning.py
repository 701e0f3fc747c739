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
from ..render.chance import chance
from .crops import Lens, crops_of, poses_of, shaken, varied
from .network import Network, best_texts, declining_losses, fits, text_losses
from .obstacles import obstructed
from .styles import HIDDEN, NEW_ROW, UNKNOWN
from .tiles import Sight, Tile, filmed, rendered_tile, streamed

_BATCH, _STEPS = 48, 500  # of a round
_USES = 5  # of each rendered tile, through different corners
_REAL_SHARE, _MOST_REAL_USES = 0.3, 40  # in a round
_CUT, _INVERTED = 0.03, 0.02  # the shares of crops that miss a part of their plate, and that are light on dark
_WARM_UP, _TRUSTING = 60, 2000  # steps
_FIRST_LABELLING, _LABELLING, _SURE = 10_000, 5000, 0.6  # a step, the steps to the next, and the least chance
_LABELLING_LOOKS = np.array([[[1], [1], [0.88]], [[1], [1.2], [1]]])  # factors on a pose
_FEWEST_CHARACTERS = 5
_STREAMED = 0.17  # the share of tiles that also pass through a video codec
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
            texts = _with_own_texts(network.eval(), real)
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


@torch.no_grad()
def _with_own_texts(network: Network, real: Sequence[Tile]) -> list[str]:
    """Each plate's text. One that came without gets the network's, if a tight look and a wide one are sure of it."""
    texts = [tile.text or "" for tile in real]
    for index in (index for index, text in enumerate(texts) if not text):
        tiles = [real[index]] * len(_LABELLING_LOOKS)
        rows, doubts = network(crops_of(tiles, poses_of(tiles) * _LABELLING_LOOKS, network.lens))
        text = best_texts(rows)[0]
        spelt = text_losses(rows, [text] * len(tiles), [False] * len(tiles)).mean().neg().exp()
        if text.isalnum() and len(text) >= _FEWEST_CHARACTERS and min(spelt, doubts.mean().neg().sigmoid()) > _SURE:
            texts[index] = text
    say(f"{sum(map(bool, texts))} of {len(real)} real plates now have a text")
    return texts


def _rate_share(step: int, steps: int) -> float:
    """A short warm-up, a slow fall, and a fast one to nothing in the last quarter."""
    return min((step + 1) / _WARM_UP, 1 - 0.75 * step / steps, 1.75 * (1 - step / steps))


def _round_tiles(rng: Generator, real: Sequence[Tile], behind: Sequence[Image.Image], count: int) -> list[Tile]:
    chosen = [real[i] for i in rng.permutation(len(real) * _MOST_REAL_USES)[: int(count * _REAL_SHARE)] % len(real)]
    tiles = [filmed(rng, tile) if index % 2 else tile for index, tile in enumerate(chosen)]
    tiles += [rendered_tile(rng, behind) for _ in range((count - len(tiles)) // _USES + 1)] * _USES
    tiles = [obstructed(rng, tiles[index], behind) for index in rng.permutation(count)]
    return [streamed(rng, tile) if chance(rng, _STREAMED) else tile for tile in tiles]


def _loss(rng: Generator, network: Network, tiles: list[Tile], sceptical: bool) -> tuple[torch.Tensor, float]:
    """Also gives the share that is read right. If `sceptical`, real labels that seem surely wrong hardly count."""
    crops, misleading = _crops(rng, tiles, network.lens)
    rows, doubts = network(crops)

    # A rendered plate of one row is read in the lower; a real label does not say where its rows part.
    targets = [t if tile.real or NEW_ROW in t else NEW_ROW + t for tile in tiles for t in [tile.text or ""]]
    losses = text_losses(rows, targets, [tile.sight is Sight.PARTLY_HIDDEN for tile in tiles])
    losses = torch.where(torch.tensor([tile.sight is Sight.NO_TEXT for tile in tiles]), declining_losses(rows), losses)
    weights = np.array([0 if tile.text is None else 0.4 if UNKNOWN in tile.text else 1.0 for tile in tiles])
    if sceptical:
        labelled = [tile.real and tile.sight is Sight.WHOLE for tile in tiles]
        weights[(losses.detach().numpy() > _SURELY_MISLABELLED) & labelled] *= 0.15
    # Illegible plates have the largest gradients and teach the least, so the loss is flattened.
    reading = _HALF_WEIGHT * torch.log1p(losses / _HALF_WEIGHT) * torch.from_numpy(weights * ~misleading).float()
    right = np.array(list(map(_is_right, tiles, best_texts(rows)))) & ~misleading
    doubt = functional.binary_cross_entropy_with_logits(doubts, torch.from_numpy(~right).float())
    return reading.mean() + doubt, float(right.mean())


def _is_right(tile: Tile, read: str) -> bool:
    """A look that sees why there is no text is right too, and must not be outweighed by one that does not."""
    if tile.text is None:
        return False
    if tile.sight is Sight.NO_TEXT or UNKNOWN in tile.text:
        return UNKNOWN in read
    return fits(read, tile.text) and (HIDDEN not in read or tile.sight is Sight.PARTLY_HIDDEN)


def _crops(rng: Generator, tiles: list[Tile], lens: Lens) -> tuple[np.ndarray, np.ndarray]:
    """The crops, and which of them mislead: the network need not read those, but must doubt them."""
    poses, cut = shaken(rng, poses_of(tiles)), rng.random(len(tiles)) < _CUT
    for index in np.flatnonzero(cut):
        lost = rng.uniform(0.25, 0.5)
        poses[index, 0] += rng.choice((-0.5, 0, 0.5)) * lost * poses[index, 1]
        poses[index, 1] *= 1 - lost
    crops, inverted = varied(rng, crops_of(tiles, poses, lens)), rng.random(len(tiles)) < _INVERTED
    crops[inverted] = 127 - crops[inverted]
    return crops, cut | inverted
