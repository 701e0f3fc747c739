"""A reader's network, to and from its model file."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import torch

from ...errors import ModelError
from ..cascade.model import CROP_MEAN
from ..layers import UNIT, as_numpy
from ..records import Filters, floats, ints, model_file, read_header
from .crops import Lens
from .network import CLASSES, WINDOWS, Network

_OTHER_SHAPE = "--from: that reader's network has another shape than this lpd trains"
# The file has HIDDEN's two outputs last, after the doubt.
_HIDDEN = [len(CLASSES) - 1, 2 * len(CLASSES) - 1]
_HEAD_ORDER = [index for index in range(2 * len(CLASSES) + 1) if index not in _HIDDEN] + _HIDDEN
_UNHIDDEN_VERSION, _UNLIKELY = 5, -6.0  # the last format without them, and the logit that they start from there
_ROUNDING = 0.5  # the core cuts off each output's fraction


def reader_file(network: bytes, weights: Sequence[float], threshold: float) -> bytes:
    """`weights` are the score's bias, and its weights for the spelling and the doubt."""
    return model_file("reader", threshold, floats(*weights) + network)


@torch.no_grad()
def network_record(network: Network, crops: np.ndarray) -> bytes:
    """Folds the batch norms away, and scales each channel so that its peak on `crops` is 127."""
    width, height, reach = network.lens
    parts, steps = [ints(width, height), floats(*reach, 0, 0), ints(len(WINDOWS))], np.array([1 / UNIT])
    for index, (layer, outputs) in enumerate(zip(network.layers, network.activations(crops))):
        offset = 0 if index else CROP_MEAN
        filters, steps = layer.scaled(outputs, steps, offset)
        if index < len(WINDOWS) - 2:
            parts.append(ints(*WINDOWS[index].stride[::-1]) if index else ints(1, 1))
        parts.append(Filters(filters.weights, filters.biases + _ROUNDING).record(offset))
    head = Filters(as_numpy(network.head.weight)[_HEAD_ORDER] * steps, as_numpy(network.head.bias)[_HEAD_ORDER])
    return b"".join([*parts, head.record()])


def read_network(model: bytes) -> Network:
    """The network that a checked model file holds, ready to be trained further."""
    fields = read_header(model)[1]
    fields.floats(3)
    (width, height), (across, down, *_), (count,) = fields.ints(2), fields.floats(4), fields.ints(1)
    values: dict[str, np.ndarray] = {}
    for index in range(count):
        fields.ints(2 * (index < count - 2))
        filters = fields.filters()
        biases = filters.biases - _ROUNDING + (0 if index else CROP_MEAN * filters.weights.sum(1))
        values |= {f"body.{index}.weight": filters.weights, f"body.{index}.bias": biases / UNIT}
    if count != len(WINDOWS):
        raise ModelError(_OTHER_SHAPE)
    counts = [len(values[f"body.{index}.bias"]) for index in range(count)]
    network = Network(Lens(width, height, (across, down)), counts, normalised=False)
    head, order = fields.filters(), np.argsort(_HEAD_ORDER)
    values |= {"head.weight": UNIT * head.weights[order], "head.bias": head.biases[order]}
    if fields.version <= _UNHIDDEN_VERSION:
        values["head.bias"][_HIDDEN] = _UNLIKELY
    shapes = {name: tuple(value.shape) for name, value in network.state_dict().items()}
    if shapes != {name: value.shape for name, value in values.items()}:
        raise ModelError(_OTHER_SHAPE)
    network.load_state_dict({name: torch.tensor(value) for name, value in values.items()})
    return network
