"""Times the library, beside the same network in PyTorch and ONNX Runtime, and checks its search.

    bench.py DATA                             everything, in about four minutes
    bench.py DATA design kernel --kernels v21:gemver 'gnosis:*knn-2*'
    bench.py DATA search --long 99            a long search in every large space: under an hour

It prints Markdown tables. The library's time includes the flow rules and the features, and nothing
is cached; the peers are given the features. A ratio is over the faster ONNX Runtime. Needs
`make -C tools bench`, and a machine that does nothing else.
"""

import argparse
import sys
import tempfile
from pathlib import Path

TOOLS = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(TOOLS / "train"))

import torch  # noqa: E402

import growth  # noqa: E402
import searches  # noqa: E402
import stages  # noqa: E402
from bridge import dataset  # noqa: E402
from bridge.converter import convert  # noqa: E402
from bridge.dataset import Group  # noqa: E402
from networks.network import load_checkpoint  # noqa: E402

PARTS = ("design", "kernel", "paper", "simd", "interfaces", "growth", "search")
KERNELS = (
    "v21:2mm",
    "v21:seidel-2d",
    "v21:correlation",
    "v21:adi",
    "v21:symm-opt-medium",
    "hlsyn-vitis:2mm",
    "gnosis:rodinia_lud_1_tiling_0",
)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("data", type=Path, help="the folder that holds hlsyn, gnosis and the other data sets")
    add("parts", nargs="*", help=f"some of: {', '.join(PARTS)}")
    add(
        "--kernels",
        nargs="+",
        default=KERNELS,
        metavar="SET:PATTERN",
        help="to time: the first match of each; paper and simd take the first of all",
    )
    add("--searched", default="*", metavar="PATTERN", help="the kernels to search")
    add("--long", type=int, default=3, metavar="N", help="large spaces that get a long search")
    add("--checkpoint", type=Path, default=TOOLS.parent / "weights" / "progsg-fast.safetensors")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"there is no part '{min(unknown)}'; choose from {', '.join(PARTS)}")
    return arguments


def load_group(data: Path, wanted: str) -> Group:
    data_set, _, pattern = wanted.partition(":")
    return dataset.load(data, [data_set], [pattern])[0]


def run(arguments: argparse.Namespace, folder: Path) -> None:
    network = load_checkpoint(arguments.checkpoint)
    blob = convert(arguments.checkpoint, folder / "int8.bin")
    groups = [load_group(arguments.data, wanted) for wanted in arguments.kernels]
    parts = {
        "design": lambda: stages.design_stage(groups, network, blob, folder),
        "kernel": lambda: stages.kernel_stage(groups, network, blob, folder),
        "paper": lambda: stages.paper_size(groups[0], folder),
        "simd": lambda: stages.instruction_sets(groups[0], network, blob),
        "interfaces": lambda: stages.interfaces(groups, blob, folder),
        "growth": lambda: growth.report(blob),
        "search": lambda: searches.report(arguments.data, blob, arguments.searched, arguments.long),
    }
    for part in arguments.parts or PARTS:
        parts[part]()


def main() -> None:
    arguments = parse_arguments()
    torch.set_grad_enabled(False)
    with tempfile.TemporaryDirectory() as folder:
        try:
            run(arguments, Path(folder))
        except (OSError, ValueError) as error:
            sys.exit(f"bench.py: {error}")


if __name__ == "__main__":
    main()
