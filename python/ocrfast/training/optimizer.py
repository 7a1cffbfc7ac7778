"""Muon (Jordan et al., 2024) for the inner convolutions, and AdamW for the other parameters."""

from typing import Any

import torch

from .network import has_fast_bfloat16


class Optimizer:
    def __init__(self, network: Any) -> None:
        """`network` is a module with a list of `convolutions`."""
        self._parameters = list(network.parameters())
        self._matrices = [convolution.weight for convolution in network.convolutions[1:]]
        others = [p for p in self._parameters if all(p is not matrix for matrix in self._matrices)]
        self._adam = torch.optim.AdamW(others, betas=(0.9, 0.99), weight_decay=0.02, fused=True)
        self._momenta = [torch.zeros_like(matrix) for matrix in self._matrices]

    def get_state(self) -> dict[str, Any]:
        return {"adam": self._adam.state_dict(), "momenta": self._momenta}

    def load_state(self, state: dict[str, Any]) -> None:
        self._adam.load_state_dict(state["adam"])
        self._momenta = state["momenta"]

    @torch.no_grad()
    def apply_gradients(self, learning_rate: float) -> None:
        """Updates the parameters and clears their gradients."""
        torch.nn.utils.clip_grad_norm_(self._parameters, 1.0, foreach=True)
        self._adam.param_groups[0]["lr"] = learning_rate / 2
        self._adam.step()
        gradients = [matrix.grad for matrix in self._matrices]
        torch._foreach_lerp_(self._momenta, gradients, 0.05)
        torch._foreach_lerp_(gradients, self._momenta, 0.95)
        torch._foreach_mul_(self._matrices, 1 - 0.05 * learning_rate)
        for shape in dict.fromkeys(matrix.shape for matrix in self._matrices):
            group = [matrix for matrix in self._matrices if matrix.shape == shape]
            directions = torch.stack([matrix.grad.permute(0, 2, 3, 1) for matrix in group])
            updates = _orthogonalize_matrices(directions.flatten(2)).view(directions.shape)
            for matrix, update in zip(group, updates, strict=True):
                matrix.sub_(update.permute(0, 3, 1, 2), alpha=2 * learning_rate)
        for parameter in self._parameters:
            parameter.grad = None


def _orthogonalize_matrices(matrices: torch.Tensor) -> torch.Tensor:
    """Newton-Schulz iterations that bring every singular value of each matrix near 1."""
    x: torch.Tensor = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)
    if has_fast_bfloat16(x):
        x = x.bfloat16()
    for _ in range(5):
        gram = x @ x.mT
        polynomial = torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
        x = torch.baddbmm(x, polynomial, x, beta=3.4445)
    return x
