"""The two stages of the network as PyTorch and ONNX Runtime run them, at their best: shapes are
fixed, nothing is padded, and what the library folds once for each kernel is folded here too."""

import logging
import warnings
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import onnxruntime
import torch
from dataset import Group
from inputs import make_program
from network import Network
from onnxruntime.quantization import QuantType, quantize_dynamic
from stage import Designs, relation_matrix
from torch import Tensor, nn

Inputs = tuple[Tensor, ...]
Runner = Callable[[], Any]
AGREEMENT = 1e-3  # between ONNX Runtime's floats and PyTorch's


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


def session(path: Path, inputs: Inputs, threads: int) -> Runner:
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_ALL
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    loaded = onnxruntime.InferenceSession(path, options)
    feed = {slot.name: x.numpy() for slot, x in zip(loaded.get_inputs(), inputs, strict=True)}
    return lambda: loaded.run(None, feed)


def runners(stage: nn.Module, inputs: Inputs, threads: int, folder: Path) -> dict[str, Runner]:
    exact, rounded = folder / "float.onnx", folder / "int8.onnx"
    logging.disable(logging.WARNING)
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(stage, inputs, exact, dynamo=False, opset_version=18)
        quantize_dynamic(exact, rounded, ["MatMul", "Gemm"], weight_type=QuantType.QInt8)
    in_float = session(exact, inputs, threads)
    torch.testing.assert_close(
        torch.as_tensor(in_float()[0]), stage(*inputs), rtol=AGREEMENT, atol=AGREEMENT
    )
    return {
        "PyTorch": lambda: stage(*inputs),
        "ONNX Runtime float": in_float,
        "ONNX Runtime int8": session(rounded, inputs, threads),
    }
