"""The Muon optimiser: momentum, made nearly orthogonal by Newton-Schulz iterations.

torch.optim.Muon takes one matrix at a time, and for small ones its calls cost more than their
arithmetic. This pads them all with zeros to one shape, which changes no result, and takes them
together.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

MOMENTUM = 0.95
QUINTIC = (3.4445, -4.7750, 2.0315)
ITERATIONS = 5
ADAM_RMS = 0.2  # updates are as large as AdamW's, so that one learning rate serves both


def orthogonalise(stack: Tensor, bfloat16: bool) -> Tensor:
    x: Tensor = stack / (stack.norm(dim=(1, 2), keepdim=True) + 1e-12)
    x = x.bfloat16() if bfloat16 else x
    a, b, c = QUINTIC
    for _ in range(ITERATIONS):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x.float()


def corners(stack: Tensor, matrices: Sequence[Tensor]) -> list[Tensor]:
    """Views of the stack in the matrices' shapes. A tall matrix lies on its side."""
    return [
        (layer.T if rows > columns else layer)[:rows, :columns]
        for layer, (rows, columns) in zip(stack, (m.shape for m in matrices), strict=True)
    ]


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: list[Tensor], rate: Tensor, decay: float, bfloat16: bool) -> None:
        """The rate is read at each step."""
        super().__init__(matrices, {})
        self.rate, self.decay, self.bfloat16 = rate, decay, bfloat16
        short, long = ([side(matrix.shape) for matrix in matrices] for side in (min, max))
        self.sizes = ADAM_RMS * rate.new_tensor(long).sqrt()[:, None, None]
        self.gradients = rate.new_zeros(len(matrices), max(short), max(long))
        self.state[matrices[0]]["momentum"] = torch.zeros_like(self.gradients)

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        matrices = self.param_groups[0]["params"]
        for corner, matrix in zip(corners(self.gradients, matrices), matrices, strict=True):
            corner.copy_(matrix.grad)
        momentum = self.state[matrices[0]]["momentum"].lerp_(self.gradients, 1 - MOMENTUM)
        updates = orthogonalise(self.gradients.lerp(momentum, MOMENTUM), self.bfloat16)
        updates *= -self.rate * self.sizes
        kept = 1 - self.rate * self.decay
        for corner, matrix in zip(corners(updates, matrices), matrices, strict=True):
            torch.addcmul(corner, matrix, kept, out=matrix)
