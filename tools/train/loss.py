"""The training loss, shaped after the metrics.

It sees the totals before their lower bounds, which would otherwise stop the gradient.
"""

import torch
from network import Prediction
from sampling import Targets
from torch import Tensor

AREA_FLOOR = 0.002  # of the device: below it, ratios of resources stop mattering
ORDER_MARGIN = 0.01  # of log cycles
LARGEST_AREA = 20.0  # devices


def huber(error: Tensor, knee: float) -> Tensor:
    """Quadratic up to the knee, and of slope one after it."""
    return torch.nn.functional.smooth_l1_loss(
        error, torch.zeros_like(error), reduction="none", beta=knee
    )


def area_loss(counts: Tensor, targets: Targets) -> Tensor:
    """A label is an interval, and only the distance to it counts.

    The second term stands for the absolute error, as the log ratio times the geometric mean: they
    agree when the error is small, and a wild estimate cannot swamp the step's gradient.
    """
    area = counts / targets.capacity
    nearest = area.detach().clamp(targets.area_low, targets.area_high)
    error = ((area + AREA_FLOOR) / (nearest + AREA_FLOOR)).log()
    size = (nearest * area.detach()).sqrt().clamp(max=LARGEST_AREA)
    return (0.25 * huber(error, 0.15) + 0.5 * huber(size * error, 0.2)).sum(1)


def order_loss(log_cycles: Tensor, targets: Targets) -> Tensor:
    """Pairs of one kernel's designs that are out of order, or closer than ORDER_MARGIN although
    their results are not."""
    apart = targets.log_cycles[:, None] - targets.log_cycles
    ahead = apart.sign() * (log_cycles[:, None] - log_cycles)
    short = (apart.abs().clamp(max=ORDER_MARGIN) - ahead).relu()
    return (targets.pairs * short).sum(1) / targets.pairs.sum(1).clamp(min=1)


def losses(prediction: Prediction, targets: Targets, knee: float) -> dict[str, Tensor]:
    """Each is a mean over the batch's designs, before its weight."""
    timed, log_valid = targets.has_latency, prediction.log_valid
    log_cycles = prediction.totals[:, 0].clamp(min=1).log()
    error = log_cycles - targets.log_cycles
    log_failed = (1e-7 - log_valid.expm1()).log()
    spread = prediction.spread + 0.002  # Laplace's likelihood has no bound at an exact fit
    miss = error.detach().abs().minimum(20 * spread.detach())
    terms = {
        "cycles": timed * huber(error, knee),
        "order": order_loss(log_cycles, targets),
        "area": timed * area_loss(prediction.totals[:, 1:], targets),
        "validity": -targets.is_judged * torch.lerp(log_failed, log_valid, timed),
        "spread": timed * (miss / spread + spread.log()),
        "penalty": prediction.penalty,
    }
    return {name: term.mean() for name, term in terms.items()}
