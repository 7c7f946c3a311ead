"""Fine-tunes a blob or checkpoint on your own results, and writes a new checkpoint.

    finetune.py kernel.c runs.json -o mine.safetensors          from the shipped blob
    finetune.py a.c a.db b.c b.json -o mine.safetensors --target merlin-2023.2
    finetune.py --weights old.bin kernel.c runs.json -o new.safetensors

Each source is followed by its results: HLSyn's JSON, as `progsg import` writes it, or AutoDSE's
result.db. Weights for another version of the flow rules are upgraded, with or without results.
`progsg-convert mine.safetensors mine.bin` then makes the blob for `progsg --weights mine.bin`.
"""

import argparse
import copy
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from bridge import dataset, results
from bridge.dataset import Group
from commands import script
from commands.runs import prepare_torch
from data import splits
from data.files import check_place
from data.labels import Array, Labels, Source
from learning import descent
from learning.recipe import Recipe
from learning.sampling import Bank
from learning.tuner import Tuner, replay_programs
from networks import blobs
from networks.inference import predict
from networks.network import AnyNetwork, save_checkpoint
from scoring import metrics
from scoring.tables import print_table

SHIPPED = Path(__file__).resolve().parents[2] / "weights" / "progsg-fast.bin"
SOURCES = (".c", ".cc", ".cpp", ".cxx", ".c++", ".h", ".hpp")
STEPS, UPGRADE_STEPS = 400, 2000
PROBES = 60  # generated programs that are never replayed
# Errors on results that were trained on would teach too narrow an interval, so only replay sets it.
RECIPE = Recipe(
    kernels=6,
    sheets=1,
    lesson_share=0.5,
    rate=1e-3,
    decay=0.0,
    spread_weight=0.0,
    penalty_weight=0.0,
    lesson_weight=3.0,
)


def definition(text: str) -> tuple[str, str]:
    name, has_value, value = text.partition("=")
    return name, value if has_value else "1"


def parameter(text: str) -> tuple[str, int]:
    name, _, value = text.partition("=")
    return name, int(value)


def read_arguments(words: Sequence[str] | None = None) -> argparse.Namespace:
    parser = script.make_parser(__doc__, reads_data=False)
    add = parser.add_argument
    add("files", nargs="*", type=Path, metavar="SOURCE RESULTS")
    add("-o", "--output", type=Path, required=True, metavar="CHECKPOINT")
    add("--weights", type=Path, default=SHIPPED, metavar="FILE", help="to start from (shipped)")
    add("--hold-back", type=float, default=0.2, metavar="SHARE", help="to score on (%(default)s)")
    add("--steps", type=script.count, help=f"({STEPS}; {UPGRADE_STEPS} for an upgrade)")
    add("--rate", type=float, default=RECIPE.rate, help="the peak learning rate (%(default)s)")
    add("--seed", type=script.whole, default=0)
    add("--threads", type=script.count, default=1)

    add = parser.add_argument_group("how the tool ran, where the results do not say").add_argument
    add("--target", metavar="NAME", help="such as vitis-2023.2; replaces what the results say")
    add("--device", metavar="PART")
    add("--clock", type=float, dest="clock_ns", metavar="NS")
    add("--no-auto", action="store_true")
    add("--unsafe-math", action="store_true")

    add = parser.add_argument_group("for every source, as for progsg").add_argument
    add("--top", metavar="NAME")
    add("-I", type=Path, action="append", default=[], dest="include_dirs", metavar="DIR")
    add("-D", type=definition, action="append", default=[], dest="defines", metavar="NAME[=VALUE]")
    add("--param", type=parameter, action="append", default=[], metavar="NAME=VALUE")
    add("--assume-trips", type=int, default=0, metavar="N")
    add("--tcl", type=Path, metavar="FILE")

    arguments = parser.parse_intermixed_args(words)
    if not 0 <= arguments.hold_back < 1:
        parser.error("--hold-back is a share, from 0 to under 1")
    if arguments.target and not arguments.files:
        parser.error("--target names the tool that the results come from, and there are none")
    if not 0 < arguments.rate < 1:
        parser.error("--rate is between 0 and 1")
    return arguments


def check_output(output: Path, inputs: Sequence[Path]) -> None:
    if output.suffix != ".safetensors":
        raise ValueError(
            f"the output is a checkpoint: name it {output.stem}.safetensors, and progsg-convert "
            "makes a blob of it"
        )
    check_place(output)
    if output.exists() and any(map(output.samefile, inputs)):
        raise ValueError(f"{output} is an input; choose another name")


def read_results(arguments: argparse.Namespace) -> list[Labels]:
    runs: list[tuple[Path, list[Path]]] = []
    for path in arguments.files:
        if path.suffix.lower() in SOURCES:
            runs.append((path, []))
        elif runs:
            runs[-1][1].append(path)
        else:
            raise ValueError(f"name the kernel's source ({', '.join(SOURCES)}) before {path}")
    given = {name: value for name in results.SETTINGS if (value := getattr(arguments, name))}
    groups = []
    for path, files in runs:
        if not files:
            raise ValueError(f"name the results of {path} after it")
        source = Source(
            path,
            path.read_bytes(),
            top=arguments.top,
            assume_trips=arguments.assume_trips,
            include_dirs=tuple(arguments.include_dirs),
            defines=tuple(arguments.defines),
            params=tuple(arguments.param),
            tcl=arguments.tcl,
        )
        groups += [results.read(source, file, given) for file in files]
    results.hold_back(groups, arguments.hold_back)
    return groups


def tuned_targets(old: Sequence[str], measured: Sequence[Labels]) -> tuple[str, ...]:
    """The network cannot tell apart two versions with the same rules, so it serves only one."""
    by_tool: dict[str, str] = {}
    for target in sorted({labels.setting.target for labels in measured}):
        other = by_tool.setdefault(results.tool_of(target), target)
        if other != target:
            raise ValueError(
                f"one blob cannot serve both {other} and {target}; tune one for each, or give "
                "all the results one name with --target"
            )
    for target in old:
        by_tool.setdefault(results.tool_of(target), target)
    return tuple(sorted(by_tool.values()))


def held_back_figures(network: AnyNetwork, measured: Sequence[Group]) -> dict[str, float] | None:
    """Where a label is a range, such as "under 1%", the error is the distance to it."""
    scored = []
    for group in measured:
        if len(chosen := np.flatnonzero(group.split == splits.TEST)):
            result, _ = predict(network, group, chosen)
            low, high = (
                ends[chosen] / group.capacity for ends in (group.area_low, group.area_high)
            )
            result.util = result.predicted_util.clip(low, high)
            scored.append(result)
    if not any(result.has_latency.any() for result in scored):
        return None
    return {name: value for name, value in metrics.summarise(scored).items() if name != "regret"}


def all_cycles(network: AnyNetwork, groups: Sequence[Group]) -> Array:
    found = (predict(network, group, np.arange(len(group.keys)))[0] for group in groups)
    return np.concatenate([result.predicted for result in found])


def report(start: AnyNetwork, tuner: Tuner, measured: Sequence[Group], probes: list[Group]) -> None:
    before, after = (held_back_figures(one, measured) for one in (start, tuner.network))
    if before and after:
        print("\nOn the results that were held back (see evaluate.py --help for the columns):")
        print_table([("before", before), ("after", after)])
        if after["latency"] > before["latency"]:
            print("The error of cycles has grown. Try more results, or a lower --rate.")
    elif measured:
        print("\nNo result with a latency was held back, so the gain is not measured.")
    whose = "starting" if tuner.teacher is start else "shipped"
    print(f"On other, generated kernels, the median change of cycles from the {whose} model's:")
    for target in tuner.network.config.targets:
        if own := [group for group in probes if group.setting.target == target]:
            old, new = (all_cycles(one, own) for one in (tuner.teacher, tuner.network))
            print(f"    {target:<16}{metrics.median_error(old, new):5.1f}%")


def finetune(arguments: argparse.Namespace) -> None:
    output: Path = arguments.output
    check_output(output, [arguments.weights, *arguments.files])
    prepare_torch(arguments.threads)
    torch.manual_seed(arguments.seed)
    start, stored = blobs.load(arguments.weights)
    is_upgrade = replace(stored, extra_words=start.config.extra_words) != start.config
    measured = [dataset.build(labels) for labels in read_results(arguments)]
    if not measured and not is_upgrade:
        print(f"{arguments.weights} needs no upgrade and there are no results: it is copied.")
        save_checkpoint(start, output)
        return
    # Corrections to other rules say little under these. Decoders never read the rules.
    is_stale = stored.rules_version != start.config.rules_version and not stored.decoders
    teacher = blobs.load(SHIPPED)[0] if is_stale else start
    if is_stale:
        print(f"Upgrading from version {stored.rules_version} of the flow rules. Of what these")
        print("weights were tuned on, they keep only the results that are given again.")

    network = copy.deepcopy(start)
    targets = tuned_targets(stored.targets, measured)
    network.config = replace(network.config, targets=targets)
    steps = arguments.steps or (UPGRADE_STEPS if is_upgrade else STEPS)
    programs = replay_programs(
        targets, measured, PROBES + min(steps, UPGRADE_STEPS), arguments.seed
    )
    recipe = replace(RECIPE, rate=arguments.rate, seed=arguments.seed)
    tuner = Tuner(network, teacher, Bank([*measured, *programs[PROBES:]], "cpu"), recipe)
    lots = np.concatenate([[], *(group.split for group in measured)])
    print(
        f"{np.sum(lots == splits.TRAIN)} results train, {np.sum(lots == splits.TEST)} are held back"
    )
    for progress in descent.run([tuner], steps, None):
        print(f"{progress:4.0%}  {tuner.report()}", flush=True)

    network.half().float()  # as the checkpoint holds it
    save_checkpoint(network, output)
    report(start, tuner, measured, programs[:PROBES])
    print(f"Wrote {output}, for {', '.join(targets)}. Make its blob with")
    print(f"    progsg-convert {output} {output.with_suffix('.bin')}")


if __name__ == "__main__":
    script.run(finetune, read_arguments())
