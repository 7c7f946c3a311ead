"""The training losses, shaped after the metrics. Each term is [kernels, designs].

They see the totals before their lower bounds, which would otherwise stop the gradient.
"""

import torch
from torch import Tensor

from learning.recipe import Recipe
from learning.sampling import Targets
from networks.readout import Prediction

AREA_FLOOR = 0.002  # of the device: below it, ratios of resources stop mattering
ORDER_MARGIN = 0.01  # of log cycles
LARGEST_AREA = 20.0  # devices
LESSON_KNEE = 0.2
SPREAD_FLOOR = 0.002  # Laplace's likelihood has no bound at an exact fit


def huber(error: Tensor, knee: float) -> Tensor:
    """Quadratic up to the knee, and of slope one after it."""
    return torch.nn.functional.smooth_l1_loss(
        error, torch.zeros_like(error), reduction="none", beta=knee
    )


def area_loss(counts: Tensor, targets: Targets, recipe: Recipe) -> Tensor:
    """A label is an interval, and only the distance to it counts.

    The second term stands for the absolute error, as the log ratio times the geometric mean: they
    agree when the error is small, and a wild estimate cannot swamp the step's gradient.
    """
    area = counts / targets.capacity
    nearest = area.detach().clamp(targets.area_low, targets.area_high)
    error = ((area + AREA_FLOOR) / (nearest + AREA_FLOOR)).log()
    size = (nearest * area.detach()).sqrt().clamp(max=LARGEST_AREA)
    return (0.25 * huber(error, 0.15) + recipe.absolute_weight * huber(size * error, 0.2)).sum(-1)


def order_loss(log_cycles: Tensor, targets: Targets) -> Tensor:
    """Pairs of one kernel's designs that are out of order, or closer than ORDER_MARGIN although
    their results are not."""
    apart = targets.log_cycles[..., None] - targets.log_cycles[:, None]
    ahead = apart.sign() * (log_cycles[..., None] - log_cycles[:, None])
    short = (apart.abs().clamp(max=ORDER_MARGIN) - ahead).relu()
    others = (targets.has_latency * (targets.weight > 0))[:, None]
    return (others * short).sum(-1) / others.sum(-1).clamp(min=1)


def validity_loss(log_valid: Tensor, chance: Tensor) -> Tensor:
    return -torch.lerp((1e-7 - log_valid.expm1()).log(), log_valid, chance)


def label_losses(prediction: Prediction, targets: Targets, recipe: Recipe) -> dict[str, Tensor]:
    """Against measured results, with the recipe's weights."""
    timed = targets.has_latency
    log_cycles = prediction.totals[..., 0].clamp(min=1).log()
    error = log_cycles - targets.log_cycles
    spread = prediction.spread + SPREAD_FLOOR
    miss = error.detach().abs().minimum(20 * spread.detach())
    area = area_loss(prediction.totals[..., 1:], targets, recipe)
    validity = targets.is_judged * validity_loss(prediction.log_valid, timed)
    return {
        "cycles": timed * (huber(error, recipe.knee) + recipe.square_weight * huber(error, 1.0)),
        "order": recipe.order_weight * timed * order_loss(log_cycles, targets),
        "area": recipe.area_weight * timed * area,
        "validity": recipe.validity_weight * validity,
        "spread": recipe.spread_weight * timed * (miss / spread + spread.log()),
        "penalty": recipe.penalty_weight * prediction.penalty,
    }


def log_totals(totals: Tensor, targets: Targets) -> Tensor:
    floors = torch.nn.functional.pad(AREA_FLOOR * targets.capacity, (1, 0), value=1.0)
    return (totals + floors).log()


def lesson_loss(
    student: Prediction, lesson: Prediction, targets: Targets, recipe: Recipe
) -> Tensor:
    """Against another prediction."""
    apart = log_totals(student.totals, targets) - log_totals(lesson.totals, targets)
    cycles, area = huber(apart, LESSON_KNEE).split([1, apart.shape[-1] - 1], dim=-1)
    # Only a design's distance from its kernel's others says how they rank.
    common = (targets.weight * apart[..., 0]).sum(1, keepdim=True)
    loss: Tensor = (
        cycles[..., 0]
        + recipe.lesson_order * huber(apart[..., 0] - common, recipe.knee)
        + 0.25 * recipe.area_weight * area.sum(-1)
        + recipe.validity_weight * validity_loss(student.log_valid, lesson.log_valid.exp())
        + 0.1 * huber((student.spread / lesson.spread).log(), LESSON_KNEE)
    )
    return loss
