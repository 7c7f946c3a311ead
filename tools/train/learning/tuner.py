"""The fine-tuning step, for a network of any variant. Its encoders stay as they are.

A step shows it measured kernels against their results, and generated ones against a teacher's
answers. That *replay* keeps what the network knows of all other kernels.
"""

import functools
import random
from collections import Counter
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from bridge import weak
from bridge.dataset import Group
from data.labels import U200, ZU7EV, Array, Setting
from learning.descent import Descent
from learning.loss import label_losses, lesson_loss
from learning.recipe import Recipe
from learning.sampling import Bank, Batch
from networks.inference import run_network, shelve
from networks.network import AnyNetwork
from networks.readout import Prediction

CLOCKS = (3.33, 4.0, 5.0, 10.0)


def replay_setting(draw: random.Random, targets: Sequence[str], used: Sequence[Setting]) -> Setting:
    """Half are like the results' own, where tuning pulls hardest, and half are any others."""
    if used and draw.random() < 0.5:
        own = draw.choice(used)
        device = ZU7EV if own.device == "ZU7EV" else U200
        return Setting(own.target, device, own.clock_ns, own.no_auto, own.unsafe_math)
    target = draw.choice(targets)
    if target.startswith("merlin"):
        return Setting(target)
    flags = draw.random() < 0.5, draw.random() < 0.5
    return Setting(target, draw.choice((U200, ZU7EV)), draw.choice(CLOCKS), *flags)


def replay_programs(
    targets: Sequence[str], measured: Sequence[Group], count: int, seed: int
) -> list[Group]:
    draw, used = random.Random(seed), [group.setting for group in measured]
    return [
        weak.make_group(seed, (index, replay_setting(draw, targets, used)))
        for index in range(count)
    ]


def replay_chances(groups: Sequence[Group], known: Sequence[str]) -> Tensor:
    """The teacher only guesses at a target that it does not know. The more kernels have results
    for that, the less it is replayed, so that what they have in common spreads to the others."""
    kernels = {
        (group.setting.target, group.graph.tokens.tobytes())
        for group in groups
        if group.data_set != weak.NAME and group.setting.target not in known
    }
    counts = Counter(target for target, _ in kernels)
    return torch.tensor(
        [(group.data_set == weak.NAME) / counts.get(group.setting.target, 1) for group in groups]
    )


def stacked(predictions: Sequence[Prediction]) -> Prediction:
    names = vars(predictions[0])
    return Prediction(**{name: torch.stack([vars(p)[name] for p in predictions]) for name in names})


class Tuner(Descent):
    can_record = False

    def __init__(
        self, network: AnyNetwork, teacher: AnyNetwork, bank: Bank, recipe: Recipe
    ) -> None:
        network.encoder.requires_grad_(False)
        super().__init__(network, recipe)
        self.network, self.teacher, self.bank = network, teacher, bank
        self.replay_chances = replay_chances(bank.groups, teacher.config.targets)
        measured = {group: 1.0 for group in bank.groups if group.data_set != weak.NAME}
        self.replayed = round(recipe.kernels * recipe.lesson_share) if measured else recipe.kernels
        if measured:
            self.chances = torch.from_numpy(bank.chances(measured, recipe.failure_weight))
        self.shelf = functools.cache(shelve)
        self.lesson = functools.cache(self.make_lesson)

    def run(self, network: AnyNetwork, group: Group, designs: Array) -> Prediction:
        return run_network(network, group, designs, self.shelf(network, group), encoders=True)

    @torch.no_grad()
    def make_lesson(self, group: Group) -> Prediction:
        """The teacher's answers for all of a group's designs."""
        return self.run(self.teacher, group, np.arange(len(group.keys)))

    def draw(self, chances: Tensor, count: int) -> tuple[Batch, Prediction]:
        """A batch, and the network's answers for it."""
        groups = torch.multinomial(chances, count, replacement=True, generator=self.random)
        batch = self.bank.draw(groups, self.recipe.sheets, self.recipe.failure_weight, self.random)
        answers = [self.run(self.network, *drawn) for drawn in self.designs_of(batch)]
        return batch, stacked(answers)

    def designs_of(self, batch: Batch) -> list[tuple[Group, Array]]:
        groups = (self.bank.groups[index] for index in batch.groups.tolist())
        return list(zip(groups, batch.designs.numpy(), strict=True))

    def losses(self) -> dict[str, Tensor]:
        recipe, sums = self.recipe, {}
        if count := recipe.kernels - self.replayed:
            batch, answers = self.draw(self.chances, count)
            for name, term in label_losses(answers, batch.targets, recipe).items():
                sums[name] = (batch.targets.weight * term).sum() / count
        batch, answers = self.draw(self.replay_chances, self.replayed)
        lessons = [self.lesson(group)[designs] for group, designs in self.designs_of(batch)]
        term = lesson_loss(answers, stacked(lessons), batch.targets, recipe)
        sums["replay"] = recipe.lesson_weight * (batch.targets.weight * term).sum() / self.replayed
        return sums
