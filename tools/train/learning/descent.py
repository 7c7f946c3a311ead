"""Gradient descent on any losses: the optimisers, the schedule, the saved state of a run, and on a
GPU the replay of a recorded step."""

import contextlib
import io
import time
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path

import torch
from torch import Tensor, nn

from data.files import write_atomically
from learning.muon import Muon
from learning.recipe import Recipe
from networks.config import Config

WARM_UP = 0.03  # of the run
LAST_RATE = 0.005  # of the peak
MUON = ("layers.", "input.", "fixed.", "context.", "recall.", "decoders.")  # the larger matrices
STEPS_BEFORE_RECORDING = 3
STEPS_A_TURN = 8  # at one learning rate, before the next run has its turn
REPORT_SECONDS = 20


class Descent:
    """A subclass gives `losses`. It must set can_record to False unless their shapes are fixed and
    the host neither reads nor supplies anything."""

    can_record = True

    def __init__(self, module: nn.Module, recipe: Recipe) -> None:
        self.module, self.recipe = module, recipe
        learning = {name: p for name, p in module.named_parameters() if p.requires_grad}
        self.device = next(iter(learning.values())).device
        self.random = torch.Generator(self.device).manual_seed(recipe.seed)
        sizes = [parameter.numel() for parameter in learning.values()]
        self.gradient = torch.zeros(sum(sizes), device=self.device)
        for parameter, part in zip(learning.values(), self.gradient.split(sizes), strict=True):
            parameter.grad = part.view_as(parameter)
        self.rate, self.encoder_rate = (torch.zeros((), device=self.device) for _ in range(2))
        self.optimisers = self.make_optimisers(learning)

        self.identity: dict[str, object] = {}  # what must be the same for a run to be resumed
        self.steps, self.seconds = 0, 0.0
        self.recent: dict[str, Tensor] = {}  # each loss, summed since the last report
        self.reported_steps = 0
        self.stream = (
            torch.cuda.Stream() if self.device.type == "cuda" and self.can_record else None
        )
        self.graph: torch.cuda.CUDAGraph | None = None
        self.unrecorded_steps = 0

    def make_optimisers(self, learning: dict[str, nn.Parameter]) -> list[torch.optim.Optimizer]:
        inner: list[Tensor] = []
        encoder_inner: list[Tensor] = []
        encoder: list[Tensor] = []
        matrices, vectors = [], []
        for name, parameter in learning.items():
            if name.startswith("encoder."):
                (encoder_inner if name.endswith(".weight") else encoder).append(parameter)
            elif not name.endswith(".weight"):
                vectors.append(parameter)
            elif name.startswith(MUON):
                inner.append(parameter)
            else:
                matrices.append(parameter)
        groups = [
            {"params": matrices, "lr": self.rate},
            {"params": vectors, "lr": self.rate, "weight_decay": 0.0},
            {"params": encoder, "lr": self.encoder_rate},
        ]
        adam = torch.optim.AdamW(
            [group for group in groups if group["params"]],
            betas=(0.9, 0.99),
            weight_decay=self.recipe.decay,
            fused=True,
            capturable=self.device.type == "cuda",
        )
        muons = ((inner, self.rate), (encoder_inner, self.encoder_rate))
        decay, bfloat16 = self.recipe.decay, self.recipe.bfloat16
        return [adam, *(Muon(some, rate, decay, bfloat16) for some, rate in muons if some)]

    def identify(self, config: Config, **more: object) -> None:
        self.identity = {**asdict(self.recipe), **config.to_metadata(), **more}

    def uniform(self, *shape: int) -> Tensor:
        return torch.rand(shape, generator=self.random, device=self.device)

    def normal(self, *shape: int) -> Tensor:
        return torch.randn(shape, generator=self.random, device=self.device)

    def losses(self) -> dict[str, Tensor]:
        """Draws a batch, and gives the weighted terms whose sum is its loss."""
        raise NotImplementedError

    def descend(self) -> None:
        terms = self.losses()
        self.gradient.zero_()
        torch.stack(list(terms.values())).sum().backward()
        self.gradient.div_(self.gradient.norm().clamp(min=1)).nan_to_num_(0.0)
        for optimiser in self.optimisers:
            optimiser.step()
        self.recent = self.recent or {name: torch.zeros_like(t) for name, t in terms.items()}
        for name, term in terms.items():
            self.recent[name].add_(term.detach())

    def step(self) -> None:
        if self.stream and not self.graph and self.unrecorded_steps >= STEPS_BEFORE_RECORDING:
            self.graph = torch.cuda.CUDAGraph()
            self.graph.register_generator_state(self.random)
            with torch.cuda.graph(self.graph, stream=self.stream):
                self.descend()
        if self.graph:
            self.graph.replay()
        else:
            self.descend()
            self.unrecorded_steps += 1
        self.steps += 1

    def advance(self, progress: float, count: int) -> None:
        """Takes some steps, without waiting for a GPU. progress runs from 0 to 1."""
        share = max(LAST_RATE, min(progress / WARM_UP, (1 - progress) / (1 - WARM_UP)))
        if self.stream and not self.graph:
            self.wait()
        with torch.cuda.stream(self.stream) if self.stream else contextlib.nullcontext():
            self.rate.fill_(self.recipe.rate * share)
            self.encoder_rate.fill_(self.recipe.rate * self.recipe.encoder_rate * share)
            for _ in range(count):
                self.step()

    def wait(self) -> None:
        if self.device.type == "cuda":
            torch.cuda.synchronize()

    def report(self) -> str:
        """The mean losses since the last report."""
        self.wait()
        count, self.reported_steps = self.steps - self.reported_steps, self.steps
        text = "".join(f"  {name} {float(sum) / count:.4f}" for name, sum in self.recent.items())
        for total in self.recent.values():
            total.zero_()
        self.wait()
        return f"step {self.steps}{text}"

    def save(self, path: Path) -> None:
        state = {
            "identity": self.identity,
            "steps": self.steps,
            "seconds": self.seconds,
            "module": self.module.state_dict(),
            "optimisers": [optimiser.state_dict()["state"] for optimiser in self.optimisers],
            "random": self.random.get_state(),
        }
        buffer = io.BytesIO()
        torch.save(state, buffer)
        write_atomically(path, buffer.getvalue())

    def restore(self, path: Path) -> None:
        state = torch.load(path, map_location="cpu", weights_only=True)
        changed = [key for key, now in self.identity.items() if state["identity"].get(key) != now]
        if changed:
            raise ValueError(f"{path} is from a run with other {', '.join(changed)}")
        self.steps = self.reported_steps = state["steps"]
        self.seconds = state["seconds"]
        self.module.load_state_dict(state["module"])
        for optimiser, saved in zip(self.optimisers, state["optimisers"], strict=True):
            groups = optimiser.param_groups  # they hold the rates, which loading would copy
            optimiser.load_state_dict({**optimiser.state_dict(), "state": saved})
            optimiser.param_groups = groups
        self.random.set_state(state["random"])


def run(runs: Sequence[Descent], steps: int | None, minutes: float | None) -> Iterator[float]:
    """Trains the runs side by side, for equally many steps: `steps`, or as many as fit in
    `minutes`. Yields the progress every REPORT_SECONDS and at the end."""
    first = runs[0]
    reported, start = first.seconds, time.monotonic() - first.seconds

    def progress() -> float:
        return first.steps / steps if steps else first.seconds / (60 * (minutes or 0))

    while (now := progress()) < 1:
        count = min(STEPS_A_TURN, steps - first.steps) if steps else STEPS_A_TURN
        for one in runs:
            one.advance(now, count)
        first.wait()
        for one in runs:
            one.seconds = time.monotonic() - start
        if first.seconds - reported >= REPORT_SECONDS or progress() >= 1:
            reported = first.seconds
            yield min(progress(), 1)
