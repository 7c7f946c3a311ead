"""The C library's view of a kernel and its designs, as numpy arrays, through exports.c."""

import ctypes
import functools
import itertools
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, fields
from typing import Any

import numpy as np

from bridge import progsg
from data.labels import Array, Labels, Setting, Source

COSTS = 5
SLOTS = 3  # of a row
_TERM = np.dtype([("word", "i4"), ("magnitude", "f4")])
_NODE = np.dtype(
    [("kind", "i4"), ("word", "i4"), ("magnitude", "f4"), ("token", "i4"), ("line", "i4")]
)
_REGION = np.dtype(
    [("is_loop", "i4"), ("is_call", "i4"), ("parent", "i4"), ("line", "i4"), ("trips", "f8")]
)
_BATCH = 256  # designs whose features exist as float32 at one time
_address = ctypes.c_void_p


class _Stream(ctypes.Structure):
    _fields_ = (("terms", _address), ("slots", _address), ("count", ctypes.c_int32))


class _View(ctypes.Structure):
    _fields_ = (
        *((name, _address) for name in ("nodes", "edges", "tokens", "relations", "fixed")),
        *((name, _address) for name in ("regions", "slot_nodes")),
        *((name, _Stream) for name in ("marked", "caption")),
        ("capacity", ctypes.c_double * 4),
        *((f"{name}_count", ctypes.c_int32) for name in ("node", "edge", "token", "relation")),
        *((f"{name}_count", ctypes.c_int32) for name in ("region", "row")),
    )


@dataclass(frozen=True)
class Vocabulary:
    """The names that a blob binds its inputs by, in the library's order."""

    rules_version: int
    node_words: tuple[str, ...]
    token_words: tuple[str, ...]
    fixed_names: tuple[str, ...]
    feature_names: tuple[str, ...]
    relation_names: tuple[str, ...]
    node_kinds: tuple[str, ...]
    edge_kinds: tuple[str, ...]
    extra_words: tuple[str, ...]  # of pragma slots and captions


@functools.cache
def vocabulary() -> Vocabulary:
    word = progsg.function("progsg_export_word", ctypes.c_char_p, ctypes.c_int, ctypes.c_int)

    def words(table: int) -> tuple[str, ...]:
        found = itertools.takewhile(bool, (word(table, index) for index in itertools.count()))
        return tuple(text.decode() for text in found)

    version = progsg.function("progsg_export_rules_version", ctypes.c_int)()
    return Vocabulary(version, *map(words, range(len(fields(Vocabulary)) - 1)))


@dataclass(eq=False)
class Graph:
    """What the encoders read. Node r is the block node of row r.

    A term is a word and a magnitude, both as float32. Its word counts through the token words, a
    blank, and then the extra words. Slots hold the terms of no pragma.
    """

    node_kind: Array  # [nodes] int32, as are all but the magnitudes
    node_word: Array  # [nodes]
    node_magnitude: Array  # [nodes] float32
    node_token: Array  # [nodes] a position in tokens, or -1
    edges: Array  # [edges, 3] from, to, kind; each stored once
    tokens: Array  # [tokens]
    relations: Array  # [relations, 3] row, source, kind; sorted by row
    heads: Array  # [regions] the node that opens each: a loop's test, a call or a branch
    slot_nodes: Array  # [rows, 3] the node of each pragma slot
    marked: Array  # [terms, 2] the tokens, with the slots among them
    marked_slots: Array  # [rows, 3] positions in it
    caption: Array  # [terms, 2]
    caption_slots: Array  # [rows, 3]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Graph) and all(
            np.array_equal(array, vars(other)[name]) for name, array in vars(self).items()
        )


@dataclass
class Plans:
    """The flow rules' results for a batch of designs."""

    features: Array  # [designs, rows, features] float16; no features unless asked for
    costs: Array  # [designs, rows, 5] float32
    least: Array  # [designs, 5] float32
    refused: Array  # [designs] bool: the tool will refuse or drop a pragma


def _copy(address: int | None, kind: Any, *shape: int) -> Array:
    array = np.empty(shape, kind)
    if address:
        ctypes.memmove(array.ctypes.data, address, array.nbytes)
    return array


def _as_floats(terms: Array) -> Array:
    return np.stack([terms["word"], terms["magnitude"]], axis=-1, dtype=np.float32)


def _stream(stream: _Stream, rows: int) -> tuple[Array, Array]:
    slots = _copy(stream.slots, np.int32, rows, 1) + np.arange(SLOTS, dtype=np.int32)
    return _as_floats(_copy(stream.terms, _TERM, stream.count)), slots


@contextmanager
def open_space(source: Source, setting: Setting) -> Iterator[progsg.Space]:
    with progsg.Kernel(
        source.path,
        text=source.text,
        top=source.top,
        include_dirs=source.include_dirs,
        defines=dict(source.defines),
        params=dict(source.params),
        assume_trips=source.assume_trips,
        tcl=source.tcl,
    ) as kernel:
        yield progsg.Space(kernel, tcl=source.tcl, **asdict(setting))


def spaces(labels: Labels, chosen: Array | None = None) -> Iterator[tuple[progsg.Space, list[str]]]:
    """The keys of the chosen designs, or of all, in order. A space is open until the next comes."""
    for source, keys in labels.runs(np.arange(len(labels.keys)) if chosen is None else chosen):
        with open_space(source, labels.setting) as space:
            yield space, keys


class View(progsg.Handle):
    """A space with its flow rules. The arrays are copies, and outlive it."""

    def __init__(self, space: progsg.Space) -> None:
        super().__init__("progsg_export_open", "progsg_export_free", [space])
        self.space = space
        view = _View.from_address(self.address.value or 0)
        nodes = _copy(view.nodes, _NODE, view.node_count)
        marked, marked_slots = _stream(view.marked, view.row_count)
        caption, caption_slots = _stream(view.caption, view.row_count)
        self.graph = Graph(
            node_kind=nodes["kind"].copy(),
            node_word=nodes["word"].copy(),
            node_magnitude=nodes["magnitude"].copy(),
            node_token=nodes["token"].copy(),
            edges=_copy(view.edges, np.int32, view.edge_count, 3),
            tokens=_copy(view.tokens, np.int32, view.token_count),
            relations=_copy(view.relations, np.int32, view.relation_count, 3),
            heads=view.row_count + np.arange(view.region_count, dtype=np.int32),
            slot_nodes=_copy(view.slot_nodes, np.int32, view.row_count, SLOTS),
            marked=marked,
            marked_slots=marked_slots,
            caption=caption,
            caption_slots=caption_slots,
        )
        self.fixed = _copy(view.fixed, np.float32, view.row_count, len(vocabulary().fixed_names))
        self.regions = _copy(view.regions, _REGION, view.region_count)
        self.capacity = np.array(view.capacity)

    def pragmas(self, key: str) -> Array:
        """[regions, 3]: the pipeline, unroll and tile that a design asks for, as in design.h."""
        pragmas = np.empty((len(self.regions), 3), np.int32)
        read = progsg.function("progsg_export_pragmas", None, *[_address] * 3)
        read(self.address, self.space.points([key]), pragmas.ctypes.data)
        return pragmas

    def slots(self, keys: Sequence[str]) -> Array:
        """[designs, rows, 3, 2]: the term that each design puts in each pragma slot."""
        terms = np.empty((len(keys), len(self.fixed), SLOTS), _TERM)
        fill = progsg.function("progsg_export_slots", None, *[_address] * 3, ctypes.c_size_t)
        fill(self.address, self.space.points(keys), terms.ctypes.data, len(keys))
        return _as_floats(terms)

    def plan(
        self, keys: Sequence[str], features: bool = False, precision: Any = np.float16
    ) -> Plans:
        run = progsg.function("progsg_export_plan", None, *[_address] * 6, ctypes.c_size_t)
        count, rows = len(keys), len(self.fixed)
        width = len(vocabulary().feature_names) if features else 0
        plans = Plans(
            features=np.empty((count, rows, width), precision),
            costs=np.empty((count, rows, COSTS), np.float32),
            least=np.empty((count, COSTS), np.float32),
            refused=np.empty(count, np.bool_),
        )
        wide = np.empty((_BATCH, rows, width), np.float32)
        for start in range(0, count, _BATCH):
            batch = keys[start : start + _BATCH]
            run(
                self.address,
                self.space.points(batch),
                wide.ctypes.data if features else None,
                *(array[start:].ctypes.data for array in (plans.costs, plans.least, plans.refused)),
                len(batch),
            )
            plans.features[start : start + _BATCH] = wide[: len(batch)]
        return plans


def design_slots(labels: Labels) -> Array:
    """View.slots for all of a group's designs."""
    return np.concatenate([View(space).slots(keys) for space, keys in spaces(labels)])
