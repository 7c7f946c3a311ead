"""The two stages of the network, beside their peers, by instruction set and by interface."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import peers
import probes
from bridge import exports, progsg
from bridge.converter import convert
from bridge.dataset import Group
from networks.comparison import random_network
from networks.network import Network, load_checkpoint, save_checkpoint
from probes import rate, table

DESIGNS = 1024  # in one call of the library
COMMAND_DESIGNS = 16 * DESIGNS
THREADS = (1, 2)
PAPER_SIZE = {
    "encoder_width": 512,
    "encoder_hidden": 2048,
    "encoder_heads": 8,
    "graph_layers": 8,
    "joint_layers": 6,
}


def name(group: Group) -> str:
    return f"{group.kernel}, {group.setting.target.partition('-')[0].title()}"


def keys_of(group: Group, count: int = DESIGNS) -> list[str]:
    return [group.keys[index % len(group.keys)] for index in range(count)]


def ratio(ours: float, theirs: dict[str, float]) -> str:
    return f"{min(theirs[peer] for peer in peers.ONNX) / ours:.1f}"


def design_stage(groups: Sequence[Group], network: Network, blob: Path, folder: Path) -> None:
    rows = []
    for group in groups:
        theirs = peers.design_seconds(network, group, THREADS, folder)
        with exports.open_space(group.sources[0], group.setting) as space:
            for threads in THREADS:
                estimator = progsg.Estimator(progsg.Model(blob), space, threads=threads)
                ours = probes.design_seconds(estimator, keys_of(group), threads)
                rates = map(rate, (ours, *theirs[threads].values()))
                rows.append(
                    [name(group), len(group.fixed), threads, *rates, ratio(ours, theirs[threads])]
                )
    table(["Designs a second", "Rows", "Threads", "progsg.h", *peers.NAMES, "Ratio"], rows)


def kernel_row(
    label: str, group: Group, network: Network, blob: Path, folder: Path
) -> list[object]:
    theirs = peers.kernel_seconds(network, group, folder)
    with exports.open_space(group.sources[0], group.setting) as space:
        ours = probes.kernel_seconds(progsg.Model(blob), space)
    times = (f"{1000 * each:.2f}" for each in (ours, *theirs.values()))
    return [label, len(group.graph.node_kind), len(group.graph.tokens), *times, ratio(ours, theirs)]


def kernel_table(title: str, rows: list[list[object]]) -> None:
    table([title, "Nodes", "Tokens", "progsg.h", *peers.NAMES, "Ratio"], rows)


def kernel_stage(groups: Sequence[Group], network: Network, blob: Path, folder: Path) -> None:
    rows = [kernel_row(name(group), group, network, blob, folder) for group in groups]
    kernel_table("Kernel stage, ms", rows)


def paper_size(group: Group, folder: Path) -> None:
    """Random weights, since only their number matters."""
    checkpoint = folder / "paper.safetensors"
    save_checkpoint(random_network([f"{key}={n}" for key, n in PAPER_SIZE.items()]), checkpoint)
    network, blob = load_checkpoint(checkpoint), convert(checkpoint, folder / "paper.bin")
    kernel_table("Paper-size encoders, ms", [kernel_row(name(group), group, network, blob, folder)])


def instruction_sets(group: Group, network: Network, blob: Path) -> None:
    """A share is that of the int8 multiply-adds in all of a design's time, the rules' included."""
    config, rows = network.config, []
    work = len(group.fixed) * config.layers * config.width * (4 * config.width + 2 * config.hidden)
    with exports.open_space(group.sources[0], group.setting) as space:
        for level, model in probes.levels(blob):
            each = probes.design_seconds(progsg.Estimator(model, space, threads=1), keys_of(group))
            once, peak = probes.kernel_seconds(model, space), probes.peak(model)
            share = (f"{peak / 1e9:.0f}", f"{work / each / peak:.0%}") if peak else ("", "")
            rows.append([level, rate(each), f"{1000 * once:.2f}", *share])
    head = ["Designs a second", "Kernel stage, ms", "int8 peak, 10⁹ a second", "Share reached"]
    table([name(group), *head], rows)


def command_seconds(group: Group, blob: Path, folder: Path) -> tuple[float, float]:
    """From process start: for one design with its breakdown, and for each of a long list."""
    source, setting = group.sources[0], asdict(group.setting)
    path, points = folder / source.path.name, folder / "points.txt"
    path.write_bytes(source.text)
    points.write_text("".join(f"{key}\n" for key in keys_of(group, COMMAND_DESIGNS)))
    setting["clock"] = setting.pop("clock_ns")
    words = ["predict", path, "-I", source.path.parent]
    words += probes.options(top=source.top, assume_trips=source.assume_trips, **setting)
    words += probes.options(weights=blob, threads=1)
    one = min(probes.command(*words, "--set", group.keys[0]).seconds for _ in range(10))
    many = min(probes.command(*words, "--points", points, "--json").seconds for _ in range(2))
    return one, many / COMMAND_DESIGNS


def interface_row(group: Group, blob: Path, folder: Path) -> list[object]:
    keys = keys_of(group)
    with exports.open_space(group.sources[0], group.setting) as space:
        estimator = progsg.Estimator(progsg.Model(blob), space, threads=1)
        api = probes.design_seconds(estimator, keys)
        python = probes.seconds(lambda: estimator.predict(keys)) / len(keys)
    one, listed = command_seconds(group, blob, folder)
    return [name(group), rate(api), rate(python), rate(listed), f"{1000 * one:.1f}"]


def interfaces(groups: Sequence[Group], blob: Path, folder: Path) -> None:
    head = ["C, from points", "Python, from keys", "`predict --points --json`", "One `predict`, ms"]
    table(["Designs a second", *head], [interface_row(group, blob, folder) for group in groups])
