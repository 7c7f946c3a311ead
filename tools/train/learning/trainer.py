"""The training step of the design stage, on the output of frozen encoders.

A network that fits some eighty programs closely is wrong on the next one, so a step shows it
kernels in three ways:

- Measured and *plain*, against their labels. This fits the known kernels.
- Measured and *disguised*, against their labels: the encoders' output is hidden and the features
  are shifted at random. Only what holds across kernels can fit these.
- *Unfamiliar*: generated, or measured with the encoders' output altered. These are plain, as a
  user's kernel will be, and learn the network's own answer for them in disguise.
"""

import functools
import hashlib
from collections.abc import Callable, Mapping

import numpy as np
import torch
from safetensors.torch import save
from torch import Tensor

from bridge import weak
from bridge.dataset import Group
from data.labels import Array
from learning.descent import Descent
from learning.loss import label_losses, lesson_loss
from learning.recipe import Recipe
from learning.sampling import Bank, Batch
from learning.scaling import Scaling, Standard, moments
from networks.network import Network, encode_all
from networks.readout import Prediction

DOUBT = 1.0  # an unfamiliar kernel's spread is the geometric mean of this and the disguised one


class Trainer(Descent):
    def __init__(
        self, network: Network, bank: Bank, weights: Mapping[Group, float], recipe: Recipe
    ) -> None:
        """weights has the measured groups to learn from, each with its data set's weight."""
        self.bank = bank
        network.to(bank.device).bound.fill_(recipe.bound)
        self.learning(network)
        super().__init__(network, recipe)
        self.network = network
        self.unfamiliar = round(recipe.kernels * recipe.lesson_share)
        self.measured = recipe.kernels - self.unfamiliar
        if not self.measured:
            raise ValueError("--lesson-share leaves no measured kernel in a step")
        chances = lesson_chances = bank.chances(weights, recipe.failure_weight)
        is_generated = np.array([group.data_set == weak.NAME for group in bank.groups])
        if is_generated.any():
            share = recipe.generated_share
            lesson_chances = (1 - share) * chances + share * is_generated / is_generated.sum()
        self.chances = chances, lesson_chances
        self.cumulative = [self.tensor(np.cumsum(some)) for some in self.chances]
        self.is_generated = self.tensor(is_generated)

        seen = [group for group, chance in zip(bank.groups, chances, strict=True) if chance > 0]
        self.scale_features = Scaling(network.input, seen, is_fixed=False)
        self.scale_fixed = Scaling(network.fixed, seen, is_fixed=True)
        self.scalings: list[Standard] = [self.scale_features, self.scale_fixed]
        for scaling in self.scalings:
            scaling.start()
        self.identify(network.config, data=np.round(chances, 9).tolist())

    def learning(self, network: Network) -> None:
        """Decides which parameters learn."""
        network.encoder.requires_grad_(False)

    def tensor(self, array: Array) -> Tensor:
        return torch.from_numpy(array).float().to(self.device)

    @functools.cached_property
    def encoded(self) -> Tensor:
        """The encoders' output for every row of every group."""
        key = hashlib.sha256(save(self.network.encoder.state_dict())).digest()
        if key not in self.bank.encodings:
            self.bank.encodings[key] = encode_all(self.network, self.bank.groups)
        return self.bank.encodings[key]

    @functools.cached_property
    def scale_context(self) -> Callable[[Tensor], Tensor]:
        network, found = self.network, moments(self.encoded)[None]
        readers = [network.context, *([network.recall.up] if network.recall else [])]
        self.scalings += [Standard(layer, found) for layer in readers]
        return self.scalings[-1]

    def context(self, batch: Batch) -> Tensor:
        """The encoders' output: [kernels, 1 or sheets, rows, 3 * encoder width]."""
        return self.encoded[batch.places][:, None]

    def draw(self) -> Batch:
        """The measured kernels come first."""
        recipe = self.recipe
        groups = [
            torch.searchsorted(cumulative, self.uniform(count), right=True)
            for cumulative, count in zip(
                self.cumulative, (self.measured, self.unfamiliar), strict=True
            )
        ]
        return self.bank.draw(torch.cat(groups), recipe.sheets, recipe.failure_weight, self.random)

    def shift(self, batch: Batch, varies: Tensor) -> Tensor:
        """Random, but alike in all of a kernel's designs, so that features still say how they
        differ."""
        shifts = self.normal(*batch.rows.shape, len(varies)) * (self.recipe.noise * varies)
        return shifts.gather(1, batch.rows[..., None].expand_as(shifts))

    def correct(self, batch: Batch, context: Tensor, disguised: Tensor) -> Prediction:
        """Runs the design stage. disguised is [kernels], of 0 and 1."""
        network, by_row = self.network, disguised[:, None, None]
        # The fixed features that are the same in all rows describe the target, and stay.
        fixed = self.scale_fixed(batch.fixed)
        fixed = fixed + by_row * self.shift(batch, self.scale_fixed.varies_by_row)
        shift = by_row * self.shift(batch, self.scale_features.varies)
        x = network.input(self.scale_features(batch.features) + shift[:, None])
        x = x + network.fold(fixed[:, None], self.scale_context(context * (1 - by_row[:, None])))
        bfloat16 = self.recipe.bfloat16 and self.device.type == "cpu"
        terms = network.terms(x, batch.relations, batch.costs, bfloat16)
        return Prediction.from_sums(batch.sum_rows(terms), batch.row_counts)

    def alter(self, batch: Batch, context: Tensor) -> Tensor:
        """Moves the context of the measured kernels among the unfamiliar ones, by a part of the
        difference between the same rows of two other kernels."""
        is_altered = 1 - self.is_generated[batch.groups]
        is_altered[: self.measured].zero_()
        far = is_altered * self.recipe.alteration * (0.5 + self.uniform(len(is_altered)))
        away = (context.roll(1, 0) - context.roll(2, 0)).detach()
        away = away.gather(2, batch.rows[:, None, :, None].expand_as(away))
        return context + far[:, None, None, None] * away

    @torch.no_grad()
    def lesson(self, batch: Batch, context: Tensor) -> Prediction:
        """What the unfamiliar kernels are to give."""
        seen = self.correct(batch, context, torch.ones(len(context), device=self.device))
        rules, totals = batch.sum_rows(batch.costs)[..., 0] + 1, seen.totals
        totals[..., 0] = rules * (totals[..., 0] / rules) ** self.recipe.trust
        log_valid = seen.log_valid * (1 - batch.targets.is_safe)
        return Prediction(totals, log_valid, (DOUBT * seen.spread).sqrt(), seen.penalty)

    def losses(self) -> dict[str, Tensor]:
        recipe, batch = self.recipe, self.draw()
        known, new = slice(self.measured), slice(self.measured, None)
        disguised = (self.uniform(recipe.kernels) < recipe.disguise_share).float()
        disguised[new].zero_()
        context = self.alter(batch, self.context(batch))
        prediction = self.correct(batch, context, disguised)

        weight = batch.targets.weight / self.measured
        terms = label_losses(prediction[known], batch.targets[known], recipe)
        terms["caution"] = recipe.caution_weight * (disguised[:, None] * prediction.penalty)[known]
        sums = {name: (weight[known] * term).sum() for name, term in terms.items()}
        if self.unfamiliar:
            lesson = self.lesson(batch[new], context[new])
            term = lesson_loss(prediction[new], lesson, batch.targets[new], recipe)
            sums["lesson"] = recipe.lesson_weight * (weight[new] * term).sum()
        return sums

    def finish(self) -> None:
        """Leaves the network on the CPU, as a checkpoint will hold it."""
        self.wait()
        for scaling in self.scalings:
            scaling.finish()
        self.network.calibrate(self.recipe.spread_power, self.recipe.interval)
        self.network.cpu().half().float()
