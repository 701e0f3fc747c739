"""Trains the network in rounds, with a checkpoint after each."""

from __future__ import annotations

import io
import time
from collections.abc import Sequence

import numpy as np
import torch
from PIL import Image
from torch.nn import functional

from ..ahead import ahead
from ..cascade.muon import Muon
from ..job import Job, say
from .crops import crops_of, poses_of
from .lessons import BATCH, Lesson, lessons
from .network import Network, best_texts, declining_losses, fits, text_losses
from .styles import HIDDEN, UNKNOWN
from .tiles import Sight, Tile

_STEPS, _WARM_UP = 250, 60  # of a round, and of the rate's rise
_CHECKING_STEP = 2500  # by when the network reads well enough to tell which real plates are the wrong way round
_HALF_WEIGHT = 4.0  # a loss, in nats


def learn(
    job: Job, network: Network, real: Sequence[Tile], behind: Sequence[Image.Image], steps: int, rate: float
) -> None:
    def prepare(first: int, light: np.ndarray) -> list[Lesson]:
        tiles = [tile._replace(pixels=~tile.pixels) if is_light else tile for tile, is_light in zip(real, light)]
        return lessons(job.rng("round", first), tiles, behind, network.lens, min(_STEPS, steps - first))

    matrices = [layer.weight for layer in network.layers[1:]]
    others = [p for p in network.parameters() if all(p is not matrix for matrix in matrices)]
    optimisers = [Muon(matrices, {"decay": 0.04}), torch.optim.AdamW(others, weight_decay=0.01, fused=True)]
    parts: list[torch.nn.Module | torch.optim.Optimizer] = [network, *optimisers]
    done, light = 0, np.zeros(len(real), bool)
    if saved := job.restore("learning"):
        done, light = int(saved["steps"]), saved["light"]
        for part, state in zip(parts, torch.load(io.BytesIO(saved["state"].tobytes()), weights_only=True)):
            part.load_state_dict(state)
    with ahead(prepare) as start:
        pending = start(done, light)
        for first in range(done, steps, _STEPS):
            began, batches, figures = time.monotonic(), pending.result(), []
            if first == _CHECKING_STEP:
                light = _read_better_inverted(network.eval(), real)
            if (last := first + len(batches)) < steps:
                pending = start(last, light)
            network.train()
            for step, lesson in enumerate(batches, first):
                loss, right = _loss(network, lesson)
                network.zero_grad()
                loss.backward()
                torch.nn.utils.clip_grad_norm_(network.parameters(), 10)
                for optimiser in optimisers:
                    optimiser.param_groups[0]["lr"] = rate * _rate_share(step, steps)
                    optimiser.step()
                figures.append((loss.item(), right))
            torch.save([part.state_dict() for part in parts], stream := io.BytesIO())
            job.save("learning", {"steps": last, "light": light, "state": np.frombuffer(stream.getvalue(), np.uint8)})
            mean_loss, right = np.mean(figures, 0)
            say(f"step {last} of {steps}: loss {mean_loss:.2f}, {right:.1%} read, {time.monotonic() - began:.0f} s")
    network.eval()


@torch.no_grad()
def _read_better_inverted(network: Network, real: Sequence[Tile]) -> np.ndarray:
    """Those that `dark_on_light` got wrong."""
    light: list[bool] = []
    for first in range(0, len(real), BATCH):
        tiles = real[first : first + BATCH]
        crops, texts = crops_of(tiles, poses_of(tiles), network.lens), [tile.text or "" for tile in tiles]
        plain, inverted = (text_losses(network(each)[0], texts, [False] * len(texts)) for each in (crops, 127 - crops))
        light += (inverted < plain).tolist()
    say(f"{sum(light)} of {len(real)} real plates read better inverted")
    return np.array(light, bool)


def _rate_share(step: int, steps: int) -> float:
    """A short warm-up, a slow fall, and a fast one to nothing in the last quarter."""
    return min((step + 1) / _WARM_UP, 1 - 0.75 * step / steps, 1.75 * (1 - step / steps))


def _loss(network: Network, lesson: Lesson) -> tuple[torch.Tensor, float]:
    """Also gives the share that is read right."""
    crops, texts, sights, misleading = lesson
    rows, doubts = network(crops)
    losses = text_losses(rows, [text or "" for text in texts], [sight is Sight.PARTLY_HIDDEN for sight in sights])
    losses = torch.where(torch.tensor([sight is Sight.NO_TEXT for sight in sights]), declining_losses(rows), losses)
    weights = np.array([0 if text is None else 0.4 if UNKNOWN in text else 1.0 for text in texts])
    # Illegible and mislabelled plates have the largest gradients and teach the least, so the loss is flattened.
    reading = _HALF_WEIGHT * torch.log1p(losses / _HALF_WEIGHT) * torch.from_numpy(weights * ~misleading).float()
    right = np.array(list(map(_is_right, best_texts(rows), texts, sights))) & ~misleading
    doubt = functional.binary_cross_entropy_with_logits(doubts, torch.from_numpy(~right).float())
    return reading.mean() + doubt, float(right.mean())


def _is_right(read: str, text: str | None, sight: Sight) -> bool:
    """A look that sees why there is no text is right too, and must not be outweighed by one that does not."""
    if text is None:
        return False
    if sight is Sight.NO_TEXT or UNKNOWN in text:
        return UNKNOWN in read
    return fits(read, text) and (HIDDEN not in read or sight is Sight.PARTLY_HIDDEN)
