"""The layers of the core's int8 networks, in PyTorch."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from .cascade.model import CROP_MEAN
from .records import Filters

UNIT = 32  # of the core's activations, for one of PyTorch's


class Window(NamedTuple):
    """What a convolution sees. Each pair is down, then across."""

    size: tuple[int, int]
    stride: tuple[int, int] = (1, 1)
    padding: tuple[int, int] = (0, 0)


class Layer(nn.Module):
    """The weights are a matrix, laid out as in the model file. Without a window, the layer is dense."""

    def __init__(self, inputs: int, outputs: int, window: Window | None, normalised: bool) -> None:
        super().__init__()
        self.window = window
        self.weight = nn.Parameter(torch.randn(outputs, inputs) / inputs**0.5)
        self.bias = None if normalised else nn.Parameter(torch.zeros(outputs))
        self.norm = (nn.BatchNorm2d if window else nn.BatchNorm1d)(outputs, momentum=0.03) if normalised else None

    def matrix(self) -> Tensor:
        return self.weight

    def forward(self, x: Tensor) -> Tensor:
        return self.signed(x).relu_()

    def signed(self, x: Tensor) -> Tensor:
        if self.window:
            kernels = self.matrix().view(len(self.weight), *self.window.size, -1).permute(0, 3, 1, 2)
            x = functional.conv2d(x, kernels, self.bias, self.window.stride, self.window.padding)
            x = x.contiguous(memory_format=torch.channels_last)
        else:
            x = functional.linear(x.permute(0, 2, 3, 1).flatten(1), self.matrix(), self.bias)
        return self.norm(x) if self.norm else x

    def folded(self) -> tuple[np.ndarray, np.ndarray]:
        if not self.norm:
            return as_numpy(self.matrix()), as_numpy(self.bias)
        gain = as_numpy(self.norm.weight) / np.sqrt(as_numpy(self.norm.running_var) + self.norm.eps)
        return as_numpy(self.weight) * gain[:, None], as_numpy(self.norm.bias) - gain * as_numpy(self.norm.running_mean)

    def scaled(self, outputs: Tensor, steps: np.ndarray, offset: float) -> tuple[Filters, np.ndarray]:
        """Filters whose peak on `outputs` is 127, and what one step of each is worth in PyTorch.

        `steps` says the same of the input channels, which in the core have `offset` added.
        """
        peaks = as_numpy(outputs.transpose(0, 1).flatten(1).amax(1))
        weights, biases = self.folded()
        weights = weights * np.resize(steps, weights.shape[1])
        steps = np.maximum(peaks, peaks.max() / 4 + 1e-3) / 127
        return Filters(weights / steps[:, None], (biases - offset * weights.sum(1)) / steps), steps


class PatchLayer(Layer):
    """The first layer. With `magnitudes`, a filter answers light on dark as it does dark on light.

    Neighbouring pixels are nearly alike, so a fresh layer learns in cosines, the finer ones amplified.
    """

    def __init__(self, outputs: int, magnitudes: bool, fresh: bool) -> None:
        super().__init__(16, outputs, None, normalised=False)  # the crop is already
        order = np.arange(4)
        waves = np.cos(np.outer(order, order + 0.5) * np.pi / 4) / np.sqrt([[4], [2], [2], [2]])
        basis = np.kron(waves, waves) * (0.7 + 0.55 * np.add.outer(order, order).reshape(16, 1))
        self.magnitudes, self._basis = magnitudes, torch.tensor(basis if fresh else np.eye(16), dtype=torch.float32)

    def matrix(self) -> Tensor:
        return self.weight @ self._basis

    def forward(self, x: Tensor) -> Tensor:
        """Takes patches, since PyTorch is slow to learn a convolution of one channel, and slow at `abs` too."""
        signed = functional.linear(x, self.matrix(), self.bias).permute(0, 3, 1, 2)
        return functional.leaky_relu(signed, -1 if self.magnitudes else 0)


def patches(crops: np.ndarray, step: int) -> Tensor:
    """By crop, row and column, 16 pixels. A patch's row is copied as one word."""
    windows = np.lib.stride_tricks.sliding_window_view(crops, (4, 4), (1, 2))[:, ::step, ::step]
    words = np.stack([windows[..., row, :].view(np.uint32)[..., 0] for row in range(4)], -1)
    return torch.from_numpy(words.view(np.uint8)).float().sub_(CROP_MEAN).div_(UNIT)


def as_numpy(tensor: Tensor | None) -> np.ndarray:
    assert tensor is not None
    return tensor.detach().double().numpy()
