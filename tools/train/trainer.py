"""The training step, with the state that a resumed run needs."""

import hashlib
import io
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np
import splits
import torch
from dataset import Group
from loss import losses
from muon import Muon
from network import Designs, Network, write_atomically
from recipe import Recipe
from sampling import FEWEST_DESIGNS, Pool, gather_targets, pool_chances
from scaling import Scaling
from torch import Tensor

WARM_UP = 0.03  # of the run
LAST_RATE = 0.01  # of the peak
STALE_STEPS = 2000  # after which a kernel is encoded again
AVERAGE_EVERY = 10  # steps
DROPPED_FIXED = 0.3  # of the fixed features, when a kernel loses some


def program_key(group: Group) -> str:
    """Equal for all groups of one program."""
    digest = hashlib.sha256()
    for array in vars(group.graph).values():
        digest.update(array.tobytes())
    return digest.hexdigest()


@torch.no_grad()
def silence_unseen(network: Network, groups: Sequence[Group]) -> None:
    """Zeroes the vectors of words that no training kernel has, which would stay random."""
    for table, words in (
        (network.encoder.node_words, [group.graph.node_word for group in groups]),
        (network.encoder.token_words, [group.graph.tokens for group in groups]),
    ):
        table[np.setdiff1d(np.arange(len(table)), np.concatenate(words))] = 0


def make_optimisers(network: Network, recipe: Recipe) -> list[torch.optim.Optimizer]:
    """Each parameter group has a `share` of the learning rate."""
    inner, matrices, vectors, encoder = [], [], [], []
    for name, parameter in network.named_parameters():
        if name.startswith("encoder."):
            encoder.append(parameter)
        elif not name.endswith(".weight"):
            vectors.append(parameter)
        elif name.startswith(("layers.", "input.", "fixed.")) and recipe.muon:
            inner.append(parameter)
        else:
            matrices.append(parameter)
    groups = [
        {"params": matrices, "share": 1.0},
        {"params": vectors, "share": 1.0, "weight_decay": 0.0},
        {"params": encoder, "share": recipe.encoder_rate},
    ]
    adam = torch.optim.AdamW(groups, betas=(0.9, 0.99), weight_decay=recipe.decay, fused=True)
    return [adam, Muon([{"params": inner, "share": 1.0}], recipe.decay)] if inner else [adam]


class Trainer:
    def __init__(
        self,
        network: Network,
        groups: Sequence[Group],
        recipe: Recipe,
        set_weights: Mapping[str, float],
    ) -> None:
        self.network, self.recipe = network, recipe
        self.pools = [Pool(network.config, group) for group in groups]
        self.chances = pool_chances(self.pools, set_weights)
        self.keys = {pool: program_key(pool.group) for pool in self.pools}
        # The fixed features that are the same in all rows describe the target, and always stay.
        self.droppable = np.any([np.ptp(group.fixed, axis=0) > 0 for group in groups], axis=0)
        self.scale_features = Scaling(g.features[g.split == splits.TRAIN] for g in groups)
        self.scale_fixed = Scaling(group.fixed for group in groups)
        self.optimisers = make_optimisers(network, recipe)
        network.bound.fill_(recipe.bound)
        self.parameters = list(network.parameters())
        silence_unseen(network, groups)

        self.random = np.random.default_rng(recipe.seed)
        self.steps, self.seconds = 0, 0.0
        self.encoded: dict[str, tuple[int, Tensor]] = {}  # by program: the step, and the output
        self.encoder_changed = 0  # the last step that trained it
        self.sums = [torch.zeros_like(parameter) for parameter in self.parameters]
        self.summed = 0

    def encode(self, pool: Pool, learn: bool, frozen: bool) -> Tensor:
        """Most steps reuse an earlier output. Once the encoders are frozen, it is exact."""
        key = self.keys[pool]
        oldest = self.encoder_changed + 1 if frozen else self.steps - STALE_STEPS
        if not learn and key in self.encoded and self.encoded[key][0] >= oldest:
            return self.encoded[key][1]
        with torch.set_grad_enabled(learn):
            output: Tensor = self.network.encoder(pool.program)
        self.encoded[key] = self.steps, output.detach()
        if learn:
            self.encoder_changed = self.steps
        return output

    def fold(self, pool: Pool, learn: bool, frozen: bool) -> Tensor:
        recipe, random, fixed = self.recipe, self.random, self.scale_fixed(pool.group.fixed)
        fixed = self.disguise(fixed)
        if random.random() < recipe.fixed_dropout:
            dropped = self.droppable & (random.random(len(self.droppable)) < DROPPED_FIXED)
            fixed = fixed * torch.from_numpy(~dropped)
        if not learn and random.random() < recipe.encoder_dropout:
            return self.network.fold(fixed, None)
        return self.network.fold(fixed, self.encode(pool, learn, frozen))

    def disguise(self, features: Tensor) -> Tensor:
        """Shifts each row's features alike in all of a kernel's designs, so that they say how the
        designs differ but not which kernel it is."""
        shift = self.random.standard_normal(features.shape[-2:], np.float32)
        return features + self.recipe.noise * torch.from_numpy(shift)

    def batch_losses(self, progress: float) -> dict[str, Tensor]:
        recipe, random = self.recipe, self.random
        frozen = progress >= recipe.encoder_until
        learn = not frozen and recipe.encoder_dropout < 1 and random.random() < recipe.encoder_share
        batch: list[Designs] = []
        drawn = []
        for index in random.choice(len(self.pools), recipe.kernels, p=self.chances):
            pool = self.pools[index]
            count = min(recipe.designs, max(FEWEST_DESIGNS, recipe.rows // pool.program.rows))
            chosen = pool.draw(random, count, recipe.failure_share)
            features = self.scale_features(pool.group.features[chosen])
            features = self.disguise(features)
            costs = torch.from_numpy(pool.group.costs[chosen])
            folded = self.fold(pool, learn and not batch, frozen)
            batch.append(Designs(folded, pool.relations, features, costs))
            drawn.append((pool, chosen))
        return losses(
            self.network(batch, recipe.bfloat16), gather_targets(drawn, random), recipe.knee
        )

    def step(self, progress: float) -> dict[str, float]:
        """progress runs from 0 to 1. Returns the losses."""
        recipe = self.recipe
        terms = self.batch_losses(progress)
        total = terms["cycles"]
        for name in ("order", "area", "validity", "spread", "penalty"):
            total = total + getattr(recipe, f"{name}_weight") * terms[name]
        for parameter in self.parameters:
            parameter.grad = None
        total.backward()
        norm = torch.nn.utils.clip_grad_norm_(self.parameters, 1.0, foreach=True)
        rate = recipe.rate * max(LAST_RATE, min(progress / WARM_UP, (1 - progress) / (1 - WARM_UP)))
        for optimiser in self.optimisers if norm.isfinite() else []:
            for group in optimiser.param_groups:
                group["lr"] = rate * group["share"]
            optimiser.step()
        self.steps += 1
        if progress >= 1 - recipe.average and self.steps % AVERAGE_EVERY == 0:
            for summed, parameter in zip(self.sums, self.parameters, strict=True):
                summed += parameter.detach()
            self.summed += 1
        return {name: term.item() for name, term in terms.items()}

    @torch.no_grad()
    def finish(self) -> None:
        """Leaves the network with its averaged weights, and ready for unscaled features."""
        for summed, parameter in zip(self.sums, self.parameters, strict=True):
            if self.summed:
                parameter.copy_(summed / self.summed)
        self.scale_features.fold_into(self.network.input)
        self.scale_fixed.fold_into(self.network.fixed)

    def identity(self) -> dict[str, object]:
        """What must be the same for a run to be resumed."""
        chances = np.round(self.chances, 9).tolist()
        return {**asdict(self.recipe), **self.network.config.to_metadata(), "data": chances}

    _COUNTERS = ("steps", "seconds", "encoded", "encoder_changed", "sums", "summed")

    def save(self, path: Path) -> None:
        state = {name: getattr(self, name) for name in self._COUNTERS}
        state["identity"] = self.identity()
        state["network"] = self.network.state_dict()
        state["optimisers"] = [optimiser.state_dict() for optimiser in self.optimisers]
        state["random"] = self.random.bit_generator.state
        buffer = io.BytesIO()
        torch.save(state, buffer)
        write_atomically(path, buffer.getvalue())

    def restore(self, path: Path) -> None:
        state = torch.load(path, weights_only=True)
        changed = [key for key, now in self.identity().items() if state["identity"].get(key) != now]
        if changed:
            raise ValueError(f"{path} is from a run with other {', '.join(changed)}")
        for name in self._COUNTERS:
            setattr(self, name, state[name])
        self.network.load_state_dict(state["network"])
        for optimiser, saved in zip(self.optimisers, state["optimisers"], strict=True):
            optimiser.load_state_dict(saved)
        self.random.bit_generator.state = state["random"]
