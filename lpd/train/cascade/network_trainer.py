"""Trains one network from a pool of recent samples, drawing the hard ones more often."""

from __future__ import annotations

from collections import defaultdict
from typing import Callable

import numpy as np
import torch

from .mining import NO_PLATE, UNSURE, sample_type
from .model import Refiner
from .muon import Muon
from .network import Network, loss_of

Loss = Callable[[torch.Tensor, torch.Tensor, np.ndarray], torch.Tensor]
BATCH = 64  # samples, each of which is also seen mirrored
_PLATE_SHARE = 0.5


def learning_rates(steps: int, peak: float) -> np.ndarray:
    """A short rise, a plateau, and a long straight fall."""
    done = np.linspace(0, 1, steps + 2)[1:-1]
    return np.asarray(peak * np.minimum(np.minimum(done / 0.02, 1), (1 - done) / 0.7))


class NetworkTrainer:
    def __init__(self, network: Network, pool_size: int, loss: Loss = loss_of, decay: float = 0.08) -> None:
        self.network, self._loss = network, loss
        self._pool, self._added = np.zeros(pool_size, sample_type(network.lens)), 0
        matrices = [layer.weight for layer in network.layers[1:]]
        others = [p for p in network.parameters() if all(p is not matrix for matrix in matrices)]
        self._optimisers: list[torch.optim.Optimizer] = [
            Muon(matrices, {"decay": decay, "dtype": network.dtype}),
            torch.optim.AdamW(others, weight_decay=decay / 5, fused=True),
        ]

    @property
    def samples(self) -> np.ndarray:
        return self._pool[: self._added]

    def add(self, samples: np.ndarray) -> None:
        self._pool[np.arange(self._added, self._added + len(samples)) % len(self._pool)] = samples
        self._added += len(samples)

    def draw(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Places in the pool. The error's pull is capped, since the very hardest samples are often mislabelled."""
        negative = self.samples["label"] == NO_PLATE
        odds = np.where(negative, 0.2, 0.6) + np.minimum(self.samples["error"].astype(float), 0.4)
        odds *= np.where(negative, (1 - _PLATE_SHARE) / (odds @ negative + 1), _PLATE_SHARE / (odds @ ~negative + 1))
        return rng.choice(len(odds), count, p=odds / odds.sum())

    def learn(self, rates: np.ndarray, rng: np.random.Generator) -> float:
        """Takes a step at each learning rate, and returns the mean loss."""
        self.network.train()
        total = 0.0
        for rate, places in zip(rates.tolist(), self.draw(len(rates) * BATCH, rng).reshape(-1, BATCH)):
            batch = self._pool[np.tile(places, 2)]
            _mirror(batch[BATCH:])
            corners, margins = self.network(batch["crop"])
            loss = self._loss(corners, margins, batch)
            self.network.zero_grad()
            loss.backward()
            for optimiser in self._optimisers:
                optimiser.param_groups[0]["lr"] = rate
                optimiser.step()
            labels, odds = batch["label"][:BATCH], margins.detach().view(2, -1).mean(0).sigmoid().numpy()
            self._pool["error"][places] = abs(odds - labels) * (labels > UNSURE)
            total += loss.item()
        return total / len(rates)

    def arrays(self) -> dict[str, np.ndarray]:
        """All that `load` needs to go on from here."""
        tensors = {f"network {name}": value for name, value in self.network.state_dict().items()}
        for number, optimiser in enumerate(self._optimisers):
            for index, state in optimiser.state_dict()["state"].items():
                tensors |= {f"{number} {index} {name}": value for name, value in state.items()}
        return {"samples": self.samples, "added": np.array(self._added)} | {k: v.numpy() for k, v in tensors.items()}

    def load(self, arrays: dict[str, np.ndarray]) -> None:
        self._added = int(arrays["added"])
        self.samples[:] = arrays["samples"]
        self.network.load_state_dict({k: torch.from_numpy(arrays[f"network {k}"]) for k in self.network.state_dict()})
        for number, optimiser in enumerate(self._optimisers):
            states: dict[int, dict[str, torch.Tensor]] = defaultdict(dict)
            for key in (key for key in arrays if key.startswith(f"{number} ")):
                _, index, name = key.split()
                states[int(index)][name] = torch.from_numpy(arrays[key])
            optimiser.load_state_dict(optimiser.state_dict() | {"state": dict(states)})

    def refiner(self) -> Refiner:
        crops = self._pool["crop"][: max(self._added, 1)]
        return self.network.refiner(crops[:: max(len(crops) // 1500, 1)])


def _mirror(samples: np.ndarray) -> None:
    samples["crop"] = samples["crop"][:, :, ::-1]
    samples["corners"] = samples["corners"][:, [1, 0, 3, 2]] * (-1, 1)
