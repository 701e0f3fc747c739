"""The Muon optimiser. PyTorch's own always works in bfloat16, which on most CPUs costs more than the network."""

from __future__ import annotations

from typing import Any

import torch

_MOMENTUM = 0.95


class Muon(torch.optim.Optimizer):
    """Steps along each matrix's momentum with its singular values evened out. Rates are on AdamW's scale.

    Its settings are the weights' `decay`, and perhaps the `dtype` in which to do the evening out.
    """

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        (group,) = self.param_groups
        for matrix in group["params"]:
            momentum = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix))
            direction = matrix.grad.lerp(momentum.lerp_(matrix.grad, 1 - _MOMENTUM), _MOMENTUM)
            direction = _orthogonalised(direction.to(group.get("dtype", matrix.dtype)))
            matrix.mul_(1 - group["lr"] * group["decay"])
            matrix.sub_(direction, alpha=0.2 * group["lr"] * max(matrix.shape) ** 0.5)


def _orthogonalised(matrix: torch.Tensor) -> torch.Tensor:
    matrix = matrix / (matrix.norm() + 1e-12)
    for _ in range(4):  # Newton-Schulz, with Jordan's coefficients
        gram = matrix @ matrix.T
        matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), matrix, beta=3.4445)
    return matrix
