"""The sieve: a tiny network that learns to foretell the scout, and so spares it most proposals."""

from __future__ import annotations

from functools import partial

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from .model import Refiner
from .network import Network
from .network_trainer import NetworkTrainer, learning_rates

_STEPS_PER_DRAW = 400
# The scout's margins are softened and raised, since the sieve is to err on the side of letting through.
_SOFTENING, _LENIENCE = 1.5, 1.0


def distil(sieve: Network, scout: NetworkTrainer, steps: int, peak_rate: float, rng: np.random.Generator) -> Refiner:
    trainer = NetworkTrainer(sieve, len(scout.samples), partial(_loss, Network.of(scout.refiner())), decay=0)
    trainer.add(scout.samples)
    for rates in np.array_split(learning_rates(steps, peak_rate), steps // _STEPS_PER_DRAW + 1):
        trainer.learn(rates, rng)
    return trainer.refiner()


def _loss(scout: Network, corners: Tensor, margins: Tensor, samples: np.ndarray) -> Tensor:
    with torch.no_grad():
        wanted_corners, wanted_margins = scout(samples["crop"])
    odds = torch.sigmoid((wanted_margins + _LENIENCE) / _SOFTENING)
    geometry = odds * (corners - wanted_corners).abs().mean((1, 2))
    return functional.binary_cross_entropy_with_logits(margins, odds) + 2 * geometry.mean()
