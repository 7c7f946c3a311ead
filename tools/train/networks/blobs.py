"""Reads a blob or checkpoint for any version of the flow rules into a network for this library.

Features and words are bound by name. Those that the library has lost are dropped, and those that it
has gained start with zero weights.
"""

import ctypes
import fnmatch
import os
from ctypes import POINTER, c_char_p, c_float, c_int, c_size_t
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from bridge import progsg
from networks.config import Config, Names, library_names
from networks.network import AnyNetwork, Network, Stored, make_network, read_checkpoint

MAGIC = b"PROGSG"
# The tensors that have an entry for each name of a list: that list, and the dimension.
NAMED = {
    "input.weight": ("features", 1),
    "fixed.weight": ("fixed_features", 1),
    "layers.*.relations": ("relations", 0),
    "encoder.*.edges": ("edge_kinds", 0),
    **{
        f"encoder.{names}": (names, 0)
        for names in ("node_kinds", "node_words", "token_words", "extra_words")
    },
}

_EntryVisitor = ctypes.CFUNCTYPE(None, c_char_p, c_char_p)
_TensorVisitor = ctypes.CFUNCTYPE(None, c_char_p, c_size_t, c_size_t, POINTER(c_float))


def read_blob(path: Path) -> Stored:
    stored = Stored({}, {})

    def entry(key: bytes, value: bytes) -> None:
        stored.metadata[key.decode(errors="replace")] = value.decode(errors="replace")

    def tensor(name: bytes, rows: int, columns: int, values: Any) -> None:
        array = np.ctypeslib.as_array(values, (rows, columns))
        stored.tensors[name.decode(errors="replace")] = torch.tensor(array)

    visitors = _EntryVisitor(entry), _TensorVisitor(tensor)
    progsg.call("progsg_export_blob", c_int, os.fsencode(path), *visitors)
    return stored


def read(path: Path) -> Stored:
    with path.open("rb") as stream:
        if stream.read(len(MAGIC)) == MAGIC:
            return read_blob(path)
    try:
        return read_checkpoint(path)
    except ValueError as error:
        raise ValueError(f"{path} is neither a blob nor a whole checkpoint") from error


def rebound(tensor: Tensor, dimension: int, old: Names, new: Names) -> Tensor:
    places = {name: place for place, name in enumerate(old)}
    padded = torch.cat([tensor, torch.zeros_like(tensor.narrow(dimension, 0, 1))], dimension)
    return padded.index_select(dimension, torch.tensor([places.get(n, len(old)) for n in new]))


def fitted(name: str, tensor: Tensor, old: Config, new: Config) -> Tensor:
    tensor = torch.atleast_2d(tensor)
    for pattern, (names, dimension) in NAMED.items():
        if fnmatch.fnmatchcase(name, pattern):
            if tensor.shape[dimension] != len(getattr(old, names)):
                raise ValueError(f"its tensor '{name}' does not match its {names}")
            return rebound(tensor, dimension, getattr(old, names), getattr(new, names))
    return tensor


def bind(stored: Stored) -> tuple[AnyNetwork, Config]:
    """The network, and the configuration that was stored."""
    old = Config.from_metadata(stored.metadata)
    network = make_network(replace(old, **library_names()))
    state, tensors = network.state_dict(), stored.tensors
    # In a blob without encoders their output is zero. The new, random ones must not show.
    if isinstance(network, Network) and not any(name.startswith("encoder.") for name in tensors):
        state = {name: own for name, own in state.items() if not name.startswith("encoder.")}
        readers = state.keys() & {"context.weight", "recall.up.weight"}
        tensors = {**tensors, **{name: torch.zeros_like(state[name]) for name in readers}}
    for name, own in state.items():
        if name not in tensors:
            raise ValueError(f"it lacks the tensor '{name}'")
        tensor = fitted(name, tensors[name], old, network.config)
        if tensor.shape != torch.atleast_2d(own).shape or not tensor.isfinite().all():
            raise ValueError(f"its tensor '{name}' has the wrong shape, or is not finite")
        own.copy_(tensor.view_as(own))
    return network, old


def load(path: Path) -> tuple[AnyNetwork, Config]:
    stored = read(path)
    try:
        return bind(stored)
    except ValueError as error:
        raise ValueError(f"{path} holds no network to tune: {error}") from error
