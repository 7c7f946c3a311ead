"""The two stages of the network as PyTorch and ONNX Runtime run them, at their best: shapes are
fixed, nothing is padded, and what the library folds once for each kernel is folded here too."""

import logging
import math
import warnings
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any
from unittest.mock import patch

import onnxruntime
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import Tensor, nn

from bridge.dataset import Group
from networks import encoders
from networks.inputs import make_program
from networks.network import Network
from networks.stage import Designs, relation_matrix
from probes import Runner, seconds

Inputs = tuple[Tensor, ...]
ONNX = ("ONNX Runtime, float", "ONNX Runtime, int8")
NAMES = ("PyTorch", *ONNX)
BATCH_ROWS = (256, 768, 2304)  # of all the designs in a batch
SIDE_BY_SIDE_SECONDS = 0.01  # that a thread works at a stretch
AGREEMENT = 1e-3  # between ONNX Runtime's floats and PyTorch's


class SumRows(torch.autograd.Function):
    """encoders.sum_by, exported as a scatter of whole rows. ONNX Runtime is slow at the scatter of
    single numbers that PyTorch would give it."""

    @staticmethod
    def forward(_: Any, zeros: Tensor, owners: Tensor, values: Tensor) -> Tensor:
        return zeros.index_add(0, owners[:, 0], values)

    @staticmethod
    def symbolic(graph: Any, zeros: Any, owners: Any, values: Any) -> Any:
        result = graph.op("ScatterND", zeros, owners, values, reduction_s="add")
        return result.setType(zeros.type())

    @classmethod
    def sum_by(cls, values: Tensor, owners: Tensor, count: int) -> Any:
        apply: Any = cls.apply
        return apply(torch.zeros(count, int(values.shape[1])), owners[:, None], values)


class KernelStage(nn.Module):
    """Its inputs are arguments, or the exporter would fold the whole stage into a constant."""

    OF_NODES = ("kinds", "words", "magnitudes", "edges")

    def __init__(self, network: Network, group: Group) -> None:
        super().__init__()
        self.network, self.program = network, make_program(network.config, group.graph)
        fields = (getattr(self.program.nodes, name) for name in self.OF_NODES)
        fixed = torch.from_numpy(group.fixed)
        self.inputs = (fixed, self.program.text.words, self.program.pairs, *fields)

    def forward(self, fixed: Tensor, words: Tensor, pairs: Tensor, *fields: Tensor) -> Tensor:
        nodes = replace(self.program.nodes, **dict(zip(self.OF_NODES, fields, strict=True)))
        text = replace(self.program.text, words=words)
        program = replace(self.program, nodes=nodes, text=text, pairs=pairs)
        return self.network.fold(fixed, self.network.encoder(program))


class DesignStage(nn.Module):
    def __init__(self, network: Network, group: Group) -> None:
        super().__init__()
        kernel = KernelStage(network, group)
        self.network, self.group = network, group
        self.folded = kernel(*kernel.inputs)
        self.relations = relation_matrix(group.graph)

    def inputs(self, count: int) -> Inputs:
        chosen = [index % len(self.group.keys) for index in range(count)]
        arrays = self.group.features, self.group.costs
        return tuple(torch.from_numpy(array[chosen]).float() for array in arrays)

    def forward(self, features: Tensor, costs: Tensor) -> Tensor:
        out = self.network(Designs(self.folded, self.relations, features, costs))
        return torch.cat([out.totals, out.log_valid[:, None], out.spread[:, None]], dim=1)


def export(stage: nn.Module, inputs: Inputs, folder: Path) -> tuple[Path, Path]:
    """As ONNX, float and int8."""
    exact, rounded = folder / "float.onnx", folder / "int8.onnx"
    logging.disable(logging.WARNING)
    with warnings.catch_warnings(action="ignore"), patch.object(encoders, "sum_by", SumRows.sum_by):
        torch.onnx.export(stage, inputs, exact, dynamo=False, opset_version=18)
        quantize_dynamic(exact, rounded, ["MatMul", "Gemm"], weight_type=QuantType.QInt8)
    result = torch.as_tensor(session(exact, inputs, 1)()[0])
    torch.testing.assert_close(result, stage(*inputs), rtol=AGREEMENT, atol=AGREEMENT)
    return exact, rounded


def session(path: Path, inputs: Inputs, threads: int) -> Runner:
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_ALL
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    loaded = onnxruntime.InferenceSession(path, options)
    feed = {slot.name: x.numpy() for slot, x in zip(loaded.get_inputs(), inputs, strict=True)}
    return lambda: loaded.run(None, feed)


def side_by_side(run: Runner, threads: int) -> float:
    """Seconds for one call, when that many threads each make their own."""
    calls = math.ceil(SIDE_BY_SIDE_SECONDS / seconds(run))

    def repeat(_: int) -> None:
        for _ in range(calls):
            run()

    with ThreadPoolExecutor(threads) as pool:
        return seconds(lambda: list(pool.map(repeat, range(threads))), threads) / (threads * calls)


def onnx_seconds(path: Path, inputs: Inputs, threads: int) -> float:
    """Threads either share each call or make their own, whichever is faster."""
    shared = seconds(session(path, inputs, threads), threads)
    return min(shared, side_by_side(session(path, inputs, 1), threads)) if threads > 1 else shared


def all_seconds(
    stage: nn.Module, inputs: Inputs, paths: Sequence[Path], threads: int
) -> dict[str, float]:
    torch.set_num_threads(threads)
    eager = seconds(lambda: stage(*inputs), threads)
    torch.set_num_threads(1)
    times = [eager, *(onnx_seconds(path, inputs, threads) for path in paths)]
    return dict(zip(NAMES, times, strict=True))


def kernel_seconds(network: Network, group: Group, folder: Path) -> dict[str, float]:
    stage = KernelStage(network, group)
    return all_seconds(stage, stage.inputs, export(stage, stage.inputs, folder), 1)


def design_seconds(
    network: Network, group: Group, threads: Sequence[int], folder: Path
) -> dict[int, dict[str, float]]:
    """For each number of threads and each peer: one design's, at the best batch size."""
    stage = DesignStage(network, group)
    best = {count: dict.fromkeys(NAMES, math.inf) for count in threads}
    for rows in BATCH_ROWS:
        batch = max(rows // len(group.fixed), 1)
        inputs = stage.inputs(batch)
        paths = export(stage, inputs, folder)
        for count in threads:
            for name, each in all_seconds(stage, inputs, paths, count).items():
                best[count][name] = min(best[count][name], each / batch)
    return best
