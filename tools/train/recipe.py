"""Every choice of a training run. Each field is also an option of train.py."""

from dataclasses import dataclass, field
from typing import Any

SET_WEIGHTS = {
    "v21": 30.0,
    "v21-llmdse": 8.0,
    "v20": 8.0,
    "v18": 10.0,
    "sisyphus": 0.5,
    "hlsyn-vitis": 12.0,
    "gnosis": 30.0,
}


def option(default: object, text: str) -> Any:
    return field(default=default, metadata={"help": text})


@dataclass(frozen=True)
class Recipe:
    seed: int = option(0, "of the first weights and of every draw")
    kernels: int = option(8, "kernels in a step")
    designs: int = option(12, "designs of each")
    rows: int = option(240, "but only as many designs as have this many rows")
    failure_share: float = option(0.25, "the most of a batch that failed designs may take")

    rate: float = option(3e-3, "the peak learning rate")
    decay: float = option(0.1, "weight decay")
    muon: bool = option(True, "Muon in place of AdamW for the design stage's larger matrices")
    bfloat16: bool = option(True, "for its inner products; slow on a CPU that lacks it")
    average: float = option(0.05, "the last share of the run over which weights are averaged")

    knee: float = option(0.05, "the error of log cycles up to which the loss is quadratic")
    order_weight: float = option(3.0, "of the loss on the order of one kernel's designs")
    area_weight: float = option(1.0, "of the resources' loss, beside that of cycles")
    validity_weight: float = option(0.3, "of the validity loss")
    spread_weight: float = option(0.02, "of the spread's loss")
    penalty_weight: float = option(0.03, "of the mean square of the log corrections")

    noise: float = option(0.15, "added to a kernel's standardised features")
    bound: float = option(4.0, "of a row's log corrections")
    weak_share: float = option(0.3, "the share of a step's kernels that are generated")
    weak_programs: int = option(5000, "how many are")
    encoder_dropout: float = option(0.5, "the share of kernels whose encoders' output is zeroed")
    fixed_dropout: float = option(0.15, "the share of kernels that lose some fixed features")
    encoder_share: float = option(0.1, "the share of steps that train the encoders, on one kernel")
    encoder_rate: float = option(0.25, "their learning rate, as a share of the others'")
    encoder_until: float = option(0.7, "the share of the run after which they are frozen")

    spread_power: float = option(0.2, "under 1, evens out spreads, which mislead on new kernels")
    interval: float = option(1.2, "the 80 percent interval's log half-width, in spreads")
