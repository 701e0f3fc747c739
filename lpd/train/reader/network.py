"""The reader in PyTorch: its layers and its loss."""

from __future__ import annotations

import re
import string
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ..layers import Layer, PatchLayer, Window, patches
from .crops import Lens
from .styles import HIDDEN, NEW_ROW, UNKNOWN

CLASSES = "_" + string.digits + string.ascii_uppercase + UNKNOWN + HIDDEN  # the first is CTC's blank
_SAME = str.maketrans("OI", "01", NEW_ROW)
_NEVER = 1e-17  # a probability
# What the one is worth where the other is right: O and 0, or I and 1; and HIDDEN for a character, or for none.
_FOR_TWIN, _FOR_CHARACTER, _FOR_BLANK = 0.4, 0.25, 0.3
WINDOWS = (
    Window((4, 4), (2, 2)),
    Window((3, 3), (2, 2), (1, 1)),
    Window((3, 3), (1, 1), (1, 1)),
    Window((3, 3), (2, 1), (1, 1)),
    Window((3, 3), (1, 1), (1, 1)),
    Window((5, 1)),
    Window((1, 3), (1, 1), (0, 1)),
)
_OUTPUTS = 16, 32, 48, 80, 96, 192, 160


class _Context(Layer):
    """Sees each column beside the mean of all. The mean's share differs only at the two ends, so three columns do."""

    def signed(self, x: Tensor) -> Tensor:
        own, shared = self.weight.view(len(self.weight), 1, 3, -1).permute(0, 3, 1, 2).chunk(2, 1)
        mean = functional.conv2d(x.mean(3, keepdim=True).expand(-1, -1, 1, 3), shared, self.bias, padding=(0, 1))
        spread = torch.cat([mean[..., :1], mean[..., 1:2].expand(-1, -1, 1, x.shape[3] - 2), mean[..., 2:]], 3)
        x = functional.conv2d(x, own, padding=(0, 1)) + spread
        return self.norm(x) if self.norm else x


class Network(nn.Module):
    def __init__(self, lens: Lens, outputs: Sequence[int] = _OUTPUTS, normalised: bool = True) -> None:
        super().__init__()
        self.lens = lens
        self.layers: list[Layer] = [PatchLayer(outputs[0], magnitudes=False, fresh=normalised)]
        for inputs, count, window in zip(outputs, outputs[1:], WINDOWS[1:-1]):
            self.layers.append(Layer(inputs * window.size[0] * window.size[1], count, window, normalised))
        self.layers.append(_Context(3 * 2 * outputs[-2], outputs[-1], WINDOWS[-1], normalised))
        self.body = nn.ModuleList(self.layers)
        self.head = nn.Linear(outputs[-1], 2 * len(CLASSES) + 1)  # two rows' classes, and the column's doubt
        with torch.no_grad():
            self.head.weight.mul_(0.3)
            self.head.bias[[0, len(CLASSES), -1]] = torch.tensor([6.0, 4.5, -3.0])

    def activations(self, crops: np.ndarray) -> list[Tensor]:
        x, outputs = patches(crops, WINDOWS[0].stride[0]), []
        for layer in self.layers:
            outputs.append(x := layer(x))
        return outputs

    def forward(self, crops: np.ndarray) -> tuple[Tensor, Tensor]:
        """Log-probabilities by crop, row, column and class; and the log-odds that each crop is misread."""
        out = self.head(self.activations(crops)[-1][:, :, 0].transpose(1, 2))
        rows = out[..., :-1].unflatten(2, (2, -1)).transpose(1, 2)
        return rows.log_softmax(3), out[..., -1].logsumexp(1)


def fits(read: str, text: str) -> bool:
    """Whether what was read is true of a text. HIDDEN claims only that a character may be there."""
    read, text = read.translate(_SAME), text.translate(_SAME)
    return bool(re.fullmatch(".?".join(map(re.escape, read.split(HIDDEN))), text)) if HIDDEN in read else read == text


def best_texts(rows: Tensor) -> list[str]:
    best = rows.argmax(3).numpy()
    starts = (best != 0) & (np.diff(best, prepend=0) != 0)
    return ["".join(CLASSES[index] for index in path[kept]) for path, kept in zip(best, starts)]


def _worths(hidden: bool) -> Tensor:
    """What each class that the network gives, by row, is worth for each that is right."""
    worths = torch.eye(len(CLASSES), len(CLASSES) + 1)
    for letter, digit in (map(CLASSES.index, pair) for pair in ("O0", "I1")):
        worths[letter, digit] = worths[digit, letter] = _FOR_TWIN
    if hidden:
        worths[CLASSES.index(HIDDEN), :-2] = torch.tensor([_FOR_BLANK] + [_FOR_CHARACTER] * (len(CLASSES) - 2))
    return worths


_WORTHS = torch.stack([_worths(False), _worths(True)])


def text_losses(rows: Tensor, texts: Sequence[str], hidden: Sequence[bool]) -> Tensor:
    """CTC over the upper row and then the lower. A text that holds NEW_ROW must change rows there.

    Where a crop has something `hidden`, no label says which characters: the network's HIDDEN stands for any, at a cost.
    """
    chances = rows.exp() @ _WORTHS[torch.tensor(hidden).long(), None]
    between = torch.zeros_like(chances[:, 0, :1])
    between[:, 0, 0] = between[:, 0, -1] = 1
    steps = torch.cat([chances[:, 0], between, chances[:, 1]], 1).transpose(0, 1) + _NEVER
    targets = torch.tensor([(CLASSES + NEW_ROW).index(letter) for text in texts for letter in text], dtype=torch.long)
    lengths = (len(steps),) * len(texts), tuple(map(len, texts))
    losses = functional.ctc_loss(steps.log(), targets, *lengths, reduction="none")  # type: ignore[arg-type]
    # PyTorch's gradient has a term that is right only where each step's chances sum to one.
    return losses - (steps - steps.detach()).sum((0, 2))


def declining_losses(rows: Tensor) -> Tensor:
    """For a crop that must give no text: UNKNOWN anywhere in it is right."""
    unknown = rows[..., CLASSES.index(UNKNOWN)].flatten(1).exp()
    return -torch.log(_NEVER - torch.expm1(torch.log1p(-0.999 * unknown).sum(1)))
