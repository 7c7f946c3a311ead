"""Times the library beside the same network in PyTorch and in ONNX Runtime, float and int8.

    bench.py DATA                       the shipped weights, on one thread
    bench.py DATA --threads 2 --kernels v21:2mm
    bench.py DATA --dimensions encoder_width=512 encoder_hidden=2048 encoder_heads=8 \\
        graph_layers=8 joint_layers=6   random weights of the papers' size

The library's time includes the flow rules and the features; the others are given those, and run
at their best batch size. Every design is computed: nothing is cached. The ratio is over the faster
ONNX Runtime. Needs `make -C tools all library`.
"""

import argparse
import ctypes
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

TOOLS = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(TOOLS / "train"))

import dataset  # noqa: E402
import exports  # noqa: E402
import peers  # noqa: E402
import torch  # noqa: E402
from dataset import Group  # noqa: E402
from exports import progsg  # noqa: E402
from network import Network, load_checkpoint, save_checkpoint  # noqa: E402
from parity import convert, random_network  # noqa: E402

KERNELS = ("v21:2mm", "v21:correlation", "hlsyn-vitis:2mm", "gnosis:rodinia_lud_1_tiling_0")
BATCHES = (16, 64, 256)
DESIGNS = 1024  # in one call of the library
ESTIMATE_BYTES = 128  # more than a progsg_estimate has
ROUNDS, ROUND_SECONDS = 3, 0.1
LIBRARY = "progsg.h"


def seconds(run: peers.Runner) -> float:
    """For one call, in the best of a few rounds."""
    run()
    best = float("inf")
    for _ in range(ROUNDS):
        start, calls = time.perf_counter(), 0
        while (elapsed := time.perf_counter() - start) < ROUND_SECONDS:
            run()
            calls += 1
        best = min(best, elapsed / calls)
    return best


def time_library(
    blob: Path, group: Group, threads: int
) -> tuple[dict[str, float], dict[str, float]]:
    """Seconds for the kernel stage, and for one design."""
    address = ctypes.c_void_p
    predict = progsg.function("progsg_predict", None, address, address, ctypes.c_size_t, address)
    keys = [group.keys[index % len(group.keys)] for index in range(DESIGNS)]
    estimates = ctypes.create_string_buffer(DESIGNS * ESTIMATE_BYTES)
    model = progsg.Model(blob)
    with exports.open_space(group.sources[0], group.setting) as space:
        kernel = seconds(lambda: progsg.Estimator(model, space, threads=threads).close())
        points, fast = space.points(keys), progsg.Estimator(model, space, threads=threads)
        portable = progsg.Estimator(progsg.Model(blob, portable=True), space, threads=threads)
        calls: dict[str, peers.Runner] = {
            LIBRARY: lambda: predict(fast.address, points, DESIGNS, estimates),
            f"{LIBRARY} from Python keys": lambda: fast.predict(keys),
            f"{LIBRARY} portable": lambda: predict(portable.address, points, DESIGNS, estimates),
        }
        return {LIBRARY: kernel}, {name: seconds(call) / DESIGNS for name, call in calls.items()}


def time_peers(
    network: Network, group: Group, threads: int, folder: Path
) -> tuple[dict[str, float], dict[str, float]]:
    encoders, stage = peers.KernelStage(network, group), peers.DesignStage(network, group)
    runners = peers.runners(encoders, encoders.inputs, threads, folder)
    kernel = {name: seconds(run) for name, run in runners.items()}
    designs = defaultdict(list)
    for batch in BATCHES:
        for name, run in peers.runners(stage, stage.inputs(batch), threads, folder).items():
            designs[name].append(seconds(run) / batch)
    return kernel, {name: min(times) for name, times in designs.items()}


def report(group: Group, kernel: dict[str, float], design: dict[str, float]) -> None:
    def ratio(times: dict[str, float]) -> float:
        return min(time for name, time in times.items() if "ONNX" in name) / times[LIBRARY]

    sizes = len(group.fixed), len(group.graph.node_kind), len(group.graph.tokens)
    print("{} {}: {} rows, {} nodes, {} tokens".format(group.data_set, group.kernel, *sizes))
    print(f"  {'':28}{'designs/s':>10}{'kernel stage, ms':>18}")
    for name, each in design.items():
        once = f"{1000 * kernel[name]:18.2f}" if name in kernel else ""
        print(f"  {name:28}{1 / each:10,.0f}{once}")
    print(f"  {'ratio':28}{ratio(design):9.1f}x{ratio(kernel):17.1f}x", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("data", type=Path, help="the folder that holds hlsyn, gnosis and the other data sets")
    add(
        "--kernels",
        nargs="+",
        default=KERNELS,
        metavar="SET:PATTERN",
        help="the first match of each",
    )
    add("--threads", type=int, default=1)
    add("--checkpoint", type=Path, default=TOOLS.parent / "weights" / "progsg-fast.safetensors")
    add("--dimensions", nargs="+", metavar="NAME=N", help="of a random network, in its place")
    arguments = parser.parse_args()
    torch.set_num_threads(arguments.threads)
    torch.set_grad_enabled(False)
    with tempfile.TemporaryDirectory() as name:
        folder, checkpoint = Path(name), arguments.checkpoint
        if arguments.dimensions:
            checkpoint = folder / "random.safetensors"
            save_checkpoint(random_network(arguments.dimensions), checkpoint)
        network, blob = load_checkpoint(checkpoint), convert(checkpoint, folder / "int8.bin")
        for wanted in arguments.kernels:
            data_set, _, pattern = wanted.partition(":")
            groups = dataset.load(arguments.data, [data_set], [pattern])
            if not groups:
                parser.error(f"no kernel matches {wanted}")
            ours = time_library(blob, groups[0], arguments.threads)
            theirs = time_peers(network, groups[0], arguments.threads, folder)
            report(groups[0], ours[0] | theirs[0], ours[1] | theirs[1])


if __name__ == "__main__":
    main()
