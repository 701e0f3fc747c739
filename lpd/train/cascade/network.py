"""A refiner in PyTorch: the layers, the loss, and the way to and from the core's scaling."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ..layers import UNIT, Layer, PatchLayer, Window, as_numpy, patches
from ..records import Filters
from ..render import Kind
from .mining import UNIT_CORNERS, UNSURE
from .model import CROP_MEAN, Lens, Refiner

_CORNER_GAIN = 0.25  # corners move little, so their head's steps are scaled down
_CONSISTENCY = 0.3
_UNIT_CORNERS = torch.from_numpy(UNIT_CORNERS)


@torch.no_grad()
def _passing_on(layer: Layer) -> Layer:
    """Starts a 3x3 layer near the identity, from where a deep network learns sooner."""
    taps = layer.weight.mul_(0.5).view(len(layer.weight), 9, -1)
    taps[:, 4].diagonal().add_(0.8)
    return layer


def _fastest_dtype() -> torch.dtype:
    """Learning in bfloat16 takes a third less time where the processor has it, and far more where it has not."""
    can_tell = hasattr(torch.cpu, "get_capabilities")  # an older PyTorch cannot
    return torch.bfloat16 if can_tell and torch.cpu.get_capabilities().get("avx512_bf16") else torch.float32


class Network(nn.Module):
    """`shape` is the outputs and the stride of each layer, as the core counts them: patches lie 2 px apart."""

    def __init__(
        self, lens: Lens, shape: Sequence[tuple[int, int]], fresh: bool = True, magnitudes: bool = True
    ) -> None:
        super().__init__()
        self.lens, self.shape, self.magnitudes = lens, tuple(shape), magnitudes
        self.dtype = _fastest_dtype() if fresh else torch.float32  # adapting takes small steps, and needs the digits
        step = self._step = 2 * shape[0][1]
        self.layers: list[Layer] = [PatchLayer(shape[0][0], magnitudes, fresh)]
        width, height = (lens.width - 4) // step + 1, (lens.height - 4) // step + 1
        for (inputs, _), (outputs, stride) in zip(shape, shape[1:-1]):
            self.layers.append(_passing_on(Layer(9 * inputs, outputs, Window((3, 3), (stride, stride), (1, 1)), fresh)))
            width, height = (width - 1) // stride + 1, (height - 1) // stride + 1
        self.layers.append(Layer(width * height * shape[-2][0], shape[-1][0], None, fresh))
        self.body = nn.Sequential(*self.layers)
        self.head = nn.Linear(shape[-1][0], 9)  # eight coordinates and the verdict
        nn.init.zeros_(self.head.weight)
        nn.init.zeros_(self.head.bias)

    def forward(self, crops: np.ndarray) -> tuple[Tensor, Tensor]:
        with torch.autocast("cpu", enabled=self.training and self.dtype == torch.bfloat16):
            features = self.body(patches(crops, self._step))
        out = self.head(features.float())
        return _UNIT_CORNERS + _CORNER_GAIN * out[:, :8].view(-1, 4, 2), out[:, 8]

    @torch.no_grad()
    def refiner(self, crops: np.ndarray) -> Refiner:
        """Folds the batch norms away, and scales each channel so that its peak on `crops` is 127."""
        self.eval()
        x, steps, offset, layers = patches(crops, self._step), np.array([1 / UNIT]), CROP_MEAN, []
        for layer, (_, stride) in zip(self.layers, self.shape):
            x = layer(x)
            filters, steps = layer.scaled(x, steps, offset)
            layers.append((stride, filters))
            offset = 0
        weights, biases = as_numpy(self.head.weight) * steps, as_numpy(self.head.bias)
        corners = Filters(_CORNER_GAIN * weights[:8], _CORNER_GAIN * biases[:8] + UNIT_CORNERS.ravel())
        return Refiner(self.lens, tuple(layers), corners, Filters(weights[8:], biases[8:]), self.magnitudes)

    @classmethod
    def of(cls, refiner: Refiner) -> Network:
        """The network that a model file holds, ready to be trained further."""
        shape = [(len(filters.biases), stride) for stride, filters in refiner.layers]
        network = cls(refiner.lens, shape, fresh=False, magnitudes=refiner.magnitudes)
        values: dict[str, np.ndarray] = {}
        for index, (_, filters) in enumerate(refiner.layers):
            biases = filters.biases + (0 if index else CROP_MEAN * filters.weights.sum(1))
            values |= {f"body.{index}.weight": filters.weights, f"body.{index}.bias": biases / UNIT}
        corners, verdict = refiner.corners, refiner.verdict
        values["head.weight"] = UNIT * np.concatenate([corners.weights / _CORNER_GAIN, verdict.weights])
        values["head.bias"] = np.concatenate([(corners.biases - UNIT_CORNERS.ravel()) / _CORNER_GAIN, verdict.biases])
        network.load_state_dict({name: torch.tensor(value) for name, value in values.items()})
        return network


def corner_errors(corners: Tensor, samples: np.ndarray) -> tuple[Tensor, Tensor]:
    """In plate widths and heights: each corner's error, and that of each side of the box around them."""
    truth = torch.from_numpy(samples["corners"].copy())
    to_unit, middle = torch.linalg.inv(_UNIT_CORNERS.T @ truth), truth.mean(1, keepdim=True)
    found, truth = (corners - middle) @ to_unit, (truth - middle) @ to_unit
    return found - truth, torch.stack([found.amin(1) - truth.amin(1), found.amax(1) - truth.amax(1)], 1)


def geometry_loss(corners: Tensor, samples: np.ndarray) -> Tensor:
    """For each sample. Exact corners teach each corner, tight boxes their extent, and loose boxes nothing."""
    kinds = torch.from_numpy(samples["kind"].copy())
    points, sides = (
        functional.smooth_l1_loss(error, torch.zeros_like(error), reduction="none", beta=0.015).mean((1, 2))
        for error in corner_errors(corners, samples)
    )
    return (kinds == Kind.EXACT) * (0.7 * points + 0.3 * sides) + (kinds == Kind.BOX) * (0.12 * points + sides)


def loss_of(corners: Tensor, margins: Tensor, samples: np.ndarray) -> Tensor:
    """The second half of the samples are the first, mirrored."""
    labels = torch.from_numpy(samples["label"].astype(np.float32))
    # Some labels are wrong, so the loss levels off where the verdict is surely against one.
    right = 0.008 + 0.992 * torch.sigmoid(margins * (2 * labels - 1))
    # What the two verdicts differ by is noise. Taught away, it also shrinks between any two framings.
    seen, mirrored = margins.view(2, -1)
    disagreement = (torch.sigmoid(seen / 2) - torch.sigmoid(mirrored / 2)) * (seen - mirrored)
    geometry = geometry_loss(corners, samples)
    return (-right.log() * (labels != UNSURE) + 8 * geometry).mean() + _CONSISTENCY * disagreement.mean()
