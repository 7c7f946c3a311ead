"""Every choice of a training run. Each field is also an option of train.py."""

import math
from dataclasses import dataclass, field
from typing import Any

SET_WEIGHTS = {
    "v21": 30.0,
    "v21-llmdse": 10.0,
    "v20": 10.0,
    "v18": 12.0,
    "sisyphus": 0.5,
    "hlsyn-vitis": 12.0,
    "gnosis": 25.0,
}


def option(default: object, text: str) -> Any:
    return field(default=default, metadata={"help": text})


@dataclass(frozen=True)
class Recipe:
    seed: int = option(0, "of the first weights and of every draw")
    kernels: int = option(12, "kernels in a step")
    sheets: int = option(2, "of each, with about eight designs on a sheet")
    failure_weight: float = option(0.2, "how often a failed design is drawn, beside another")

    rate: float = option(4e-3, "the peak learning rate")
    decay: float = option(0.1, "weight decay")
    encoder_rate: float = option(0.25, "where the encoders learn: their share of the rate")
    bfloat16: bool = option(True, "for some inner products; slow on a CPU that lacks it")

    knee: float = option(0.05, "the error of log cycles up to which the loss is quadratic")
    square_weight: float = option(1.0, "of a further loss on log cycles, quadratic up to 1")
    order_weight: float = option(3.0, "of the loss on the order of one kernel's designs")
    area_weight: float = option(1.0, "of the resources' loss, beside that of cycles")
    absolute_weight: float = option(1.5, "of their absolute error, within that")
    validity_weight: float = option(0.3, "of the validity loss")
    spread_weight: float = option(0.02, "of the spread's loss")
    penalty_weight: float = option(0.03, "of the mean square of the log corrections")
    bound: float = option(5.0, "of a row's log corrections")

    disguise_share: float = option(0.35, "the share of measured kernels that are disguised")
    noise: float = option(0.5, "added to a disguised kernel's standardised features")
    caution_weight: float = option(0.1, "a further weight on the size of its corrections")
    lesson_share: float = option(0.3, "the share of a step's kernels that are unfamiliar")
    generated_share: float = option(0.6, "the share of those that are generated, not altered")
    programs: int = option(5000, "how many programs are generated")
    alteration: float = option(0.6, "how far the encoders' output moves for an altered kernel")
    trust: float = option(0.4, "the share of a disguised correction of cycles that they get")
    lesson_weight: float = option(1.5, "of the loss on an unfamiliar kernel")
    lesson_order: float = option(1.0, "of the differences between its designs, within that")

    guide_weight: float = option(0.01, "where the encoders learn: of the guide loss")
    fine_weight: float = option(0.01, "of the alignment of nodes and tokens")
    coarse_weight: float = option(0.01, "of the alignment of the two summaries")

    spread_power: float = option(1.0, "under 1, evens out the spreads")
    interval: float = option(1.6, "the 80 percent interval's log half-width, in spreads")

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            least = 1 if name in ("kernels", "sheets") else 0
            most = 1 if name.endswith("_share") else math.inf
            if not (least <= value <= most and math.isfinite(value)):
                raise ValueError(f"--{name.replace('_', '-')} cannot be {value}")
