"""progsg.h from Python: estimate and explore HLS designs. It needs only the standard library.

    import progsg

    kernel = progsg.Kernel("gemm.c")
    space = progsg.Space(kernel, generate=True)
    estimator = progsg.Estimator(progsg.Model(), space)
    best = estimator.explore(keep=3).designs[0]
    print(best.key, best.cycles, estimator.explain(best.key))

Options mean what they do in progsg.h. The library's failures raise Error, and an argument of the
wrong type raises TypeError. Threads may share any handle. It is freed by `close`, by `with` or by
garbage collection, but never while a call or a handle that was made from it needs it.

This file needs libprogsg.so and progsg-fast.bin. `make -C tools install-python PREFIX=DIR` puts all
three in DIR/lib/progsg, and they may be copied anywhere together. In the source tree it needs only
`make -C tools library`. PROGSG_LIBRARY names another library.
"""

import ctypes
import functools
import json
import math
import os
import struct
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from ctypes import POINTER, byref, c_char_p, c_double, c_int, c_int32, c_int64, c_size_t, c_void_p
from pathlib import Path
from typing import Any, NamedTuple, Self

FilePath = str | os.PathLike[str]
Design = str | Mapping[str, object]  # a design key, or parameters with their values
Measurements = FilePath | Mapping[str, Any]  # in HLSyn's schema: a JSON file, or its contents

_HERE = Path(__file__).resolve().parent
_PROCESS = os.getpid()
_BATCH = 1024  # designs, between which an interrupt is taken
_STATUSES = (
    *("ok", "out_of_memory", "cannot_read", "bad_source", "unsupported", "needs_input"),
    *("bad_input", "bad_blob", "over_limit"),
)
_STOPS = ("complete", "converged", "evaluations", "time", "cancelled")
_FORMS = ("source", "placeholders", "labelled", "directives", "script")
_OUTCOMES = (None, "failed", "no_latency", "finished")
_RESOURCES = ("lut", "ff", "dsp", "bram")
_ESTIMATE = struct.Struct("8d2i8x")


class Estimate(NamedTuple):
    key: str
    cycles: float
    cycles_low: float  # an 80% interval
    cycles_high: float
    lut: float
    ff: float
    dsp: float
    bram: float
    p_valid: float
    extrapolated: bool
    measured: str | None  # "finished", "no_latency" or "failed", if a real run is known


class Shortlist(NamedTuple):
    designs: list[Estimate]  # best first
    nearest: Estimate | None  # when no design fits
    evaluated: int
    stop: str  # "complete", "converged", "evaluations", "time" or "cancelled"
    measured: Estimate | None  # the best measured design that fits


class Token(NamedTuple):
    word: str
    number: float  # a pragma's factor, or a size in the caption; otherwise 1
    attention: float
    embedding: list[float]
    line: int


class Embeddings(NamedTuple):
    """As progsg_embeddings. What the model lacks is empty."""

    design: list[float]
    graph: list[float]
    source: list[float]
    nodes: list[list[float]]  # in the order of Kernel.graph
    tokens: list[Token]


class Error(Exception):
    """A failure of the library. status is progsg_status in lower case, such as "bad_source"."""

    def __init__(self, message: str, status: str, file: str = "", line: int = 0, column: int = 0):
        super().__init__(message, status, file, line, column)
        self.message, self.status = message, status
        self.file, self.line, self.column = file, line, column

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line, self.column) if part)
        return f"{place}: {self.message}" if place else self.message


class _Structure(ctypes.Structure):
    """Each subclass is one of progsg.h's structures. exports.c lists them too."""


def _structure(**fields: Any) -> Any:
    return type("Structure", (_Structure,), {"_fields_": list(fields.items())})


_Error = _structure(
    status=c_int, line=c_int, column=c_int, file=ctypes.c_char * 256, message=ctypes.c_char * 512
)
_Progress = _structure(evaluated=c_int64, max_evaluations=c_int64, best=c_void_p)
_Reporter = ctypes.CFUNCTYPE(c_int, c_void_p, POINTER(_Progress))
_ParseOptions = _structure(
    allocator=c_void_p * 3,
    max_bytes=c_size_t,
    name=c_char_p,
    top=c_char_p,
    include_dirs=POINTER(c_char_p),
    defines=POINTER(c_char_p),
    params=POINTER(c_char_p),
    assume_trips=c_int64,
    read=c_void_p,
    read_user=c_void_p,
    tcl=c_char_p,
    tcl_size=c_size_t,
    tcl_name=c_char_p,
)
_ModelOptions = _structure(allocator=c_void_p * 3, portable=c_int)
_SpaceOptions = _structure(
    target=c_char_p,
    device=c_char_p,
    clock_ns=c_double,
    no_auto=c_int,
    unsafe_math=c_int,
    generate=c_int,
    config=c_char_p,
    config_size=c_size_t,
    config_name=c_char_p,
    tcl=c_char_p,
    tcl_size=c_size_t,
    tcl_name=c_char_p,
)
_Note = _structure(is_assumption=c_int, line=c_int, file=c_char_p, text=c_char_p)
_Info = _structure(
    **dict.fromkeys(("top", "target", "flow", "device", "stand_in"), c_char_p),
    clock_ns=c_double,
    no_auto=c_int,
    unsafe_math=c_int,
    capacity=c_double * 4,
    size=c_double,
    notes=POINTER(_Note),
    note_count=c_int,
)
_EmitOptions = _structure(
    form=c_int,
    source_path=c_char_p,
    directives_path=c_char_p,
    include_dirs=POINTER(c_char_p),
    defines=POINTER(c_char_p),
)
_EstimatorOptions = _structure(threads=c_int)
_Part = _structure(
    **dict.fromkeys(("kind", "name", "file"), c_char_p),
    **dict.fromkeys(("line", "depth", "last_line"), c_int),
    style=c_char_p,
    **dict.fromkeys(
        ("trips", "unroll", "tile", "interval", "banks", "bus_bits", "cycles"), c_double
    ),
    **dict.fromkeys(_RESOURCES, c_double),
    **dict.fromkeys(("limit", "culprit", "refusal"), c_char_p),
)
_Floats = POINTER(ctypes.c_float)
_Token = _structure(
    word=c_char_p, number=c_double, attention=c_double, embedding=_Floats, line=c_int
)
_Embeddings = _structure(
    design=_Floats,
    design_width=c_int,
    width=c_int,
    **dict.fromkeys(("graph", "source", "nodes"), _Floats),
    tokens=POINTER(_Token),
    node_count=c_int,
    token_count=c_int,
)
_ExploreOptions = _structure(
    exhaustive=c_int,
    keep=c_int,
    budget=c_double * 4,
    lock=c_char_p,
    goal_cycles=c_double,
    pareto=c_int,
    max_evaluations=c_int64,
    max_seconds=c_double,
    seed=ctypes.c_uint32,
    progress=_Reporter,
    user=c_void_p,
    among=c_void_p,
    among_count=c_size_t,
    bold=c_int,
)
_Text = _structure(data=c_char_p, size=c_size_t, name=c_char_p)
_Learned = _structure(designs=c_int, failed=c_int, fitted=c_int)
_Run = _structure(
    key=c_char_p,
    design=_Text,
    report=_Text,
    exit_status=c_int,
    outcome=c_int,
    cycles=c_double,
    is_recorded=c_int,
)
_Shortlist = _structure(
    count=c_int,
    points=c_void_p,
    estimates=c_void_p,
    nearest_point=c_void_p,
    nearest=c_double * (_ESTIMATE.size // 8),
    budget=c_double * 4,
    evaluated=c_int64,
    stop=c_int,
    measured_point=c_void_p,
    measured=c_double * (_ESTIMATE.size // 8),
)


def _shipped(name: str, folder: str) -> Path:
    """A file beside this one; in the source tree, it is in that folder."""
    in_tree = _HERE.parent.parent / folder / name
    return in_tree if _HERE.parts[-2:] == ("tools", "python") else _HERE / name


@functools.cache
def _library() -> ctypes.CDLL:
    path = Path(os.environ.get("PROGSG_LIBRARY") or _shipped("libprogsg.so", "tools/build"))
    advice = "build it with `make -C tools library`"
    if not path.is_file():
        raise Error(f"there is no library at '{path}'; {advice}", "cannot_read")
    library = ctypes.CDLL(str(path.resolve()))
    size = _ESTIMATE.size + sum(map(ctypes.sizeof, _Structure.__subclasses__()))
    if not hasattr(library, "progsg_python_size") or library.progsg_python_size() != size:
        raise Error(f"'{path}' is of another version than {__file__}; {advice}", "bad_input")
    return library


@functools.cache
def function(name: str, result: Any, *arguments: Any) -> Any:
    """A C function of the library, with its ctypes signature."""
    return ctypes.CFUNCTYPE(result, *arguments)((name, _library()))


def _encode(text: FilePath | None) -> bytes | None:
    encoded = None if text is None else os.fsencode(text)
    if encoded and b"\0" in encoded:
        raise Error(f"{text!r} holds a zero byte", "bad_input")
    return encoded


def _decode(text: bytes) -> str:
    return text.decode(errors="replace")


def _strings(items: Iterable[FilePath]) -> Any:
    encoded = [_encode(item) for item in _several(items)]
    return (c_char_p * (len(encoded) + 1))(*encoded)


def _several(items: Iterable[Any]) -> list[Any]:
    if isinstance(items, str | Mapping | os.PathLike):
        raise TypeError(f"expected a list; write [{items!r}]")
    return list(items)


def _check_type(value: object, kind: Any, what: str) -> None:
    if not isinstance(value, kind):
        raise TypeError(f"expected {what}, not {type(value).__name__}")


def _plain(value: Any) -> Any:
    """Python's own number for one of NumPy's."""
    return value.item() if hasattr(value, "item") else value


def _whole(value: object) -> Any:
    """Tables of results often hold whole numbers as floats."""
    number = _plain(value)
    return int(number) if isinstance(number, float) and number.is_integer() else number


def _assignments(values: Mapping[str, object] | None, plain: Callable[[Any], Any] = _plain) -> Any:
    """For C, True and False are 1 and 0, and None leaves a name without a value."""
    _check_type(values, Mapping | None, "a dict of names and values")
    pairs = ((name, plain(value)) for name, value in (values or {}).items())
    return _strings(
        name if value is None else f"{name}={int(value) if isinstance(value, bool) else value}"
        for name, value in pairs
    )


def _key(design: Design) -> str:
    if isinstance(design, str):
        return design
    _check_type(design, Mapping, "a design key, or a dict of parameters")
    pairs = ((name, "NA" if value == "" else _whole(value)) for name, value in design.items())
    return ".".join(f"{name}-{value}" for name, value in pairs)


def _number(name: str, kind: Any, value: Any) -> Any:
    """ctypes would wrap an integer that is too large, and the library takes NaN for a zero."""
    number = _plain(value) if kind is c_double else _whole(value)
    _check_type(number, int | float, f"a number for {name}")
    is_whole = isinstance(number, int)
    if math.isnan(number) if kind is c_double else not is_whole or kind(number).value != number:
        raise Error(f"{name} cannot be {value}", "bad_input")
    return number


def _fill(structure: Any, **values: Any) -> Any:
    for name, kind in structure._fields_:
        if name in values and kind in (c_int, c_int64, ctypes.c_uint32, c_double):
            values[name] = _number(name, kind, values[name])
    return structure(**values)


def _raise(error: Any) -> None:
    place = _decode(error.file), error.line, error.column
    raise Error(_decode(error.message), _STATUSES[error.status], *place)


def call(name: str, result: Any, *arguments: Any) -> Any:
    """Calls a function that ends with a progsg_error. Every argument is a ctypes value."""
    error = _Error()
    value = function(name, result)(*arguments, byref(error))
    if not value:
        _raise(error)
    return value


def _written(write: Any, *arguments: Any) -> bytes:
    """The text of a function that writes as snprintf does."""
    text = ctypes.create_string_buffer(write(*arguments, None, 0) + 1)
    write(*arguments, text, len(text))
    return text.raw[:-1]


def _file_fields(field: str, path: FilePath | None) -> dict[str, object]:
    if path is None:
        return {}
    try:
        text = Path(path).read_bytes()
    except OSError as error:
        raise Error(f"cannot read '{path}': {error.strerror}", "cannot_read") from error
    return {field: text, f"{field}_size": len(text), f"{field}_name": _encode(path)}


def _text(source: Measurements | None) -> Any:
    if isinstance(source, Mapping):
        data = json.dumps(dict(source), default=_plain).encode()
        return _Text(data, len(data))
    return _Text(*_file_fields("data", source).values())


def _fields(structure: Any) -> dict[str, Any]:
    values = {name: getattr(structure, name) for name, _ in structure._fields_}
    return {name: _decode(v) if isinstance(v, bytes) else v for name, v in values.items()}


def _free(name: str, address: int | None, *_borrowed: object) -> None:
    function(name, None, c_void_p)(address)


class Handle:
    """Owns what create(*lenders, *arguments, error) returns.

    The memory lasts as long as the object that `address` gives. Each call holds that while it runs,
    and so does each borrower, whatever the order of closing and collection.
    """

    def __init__(self, create: str, free: str, lenders: Sequence["Handle"], *arguments: Any):
        borrowed = [lender.address for lender in lenders]
        address = c_void_p(call(create, c_void_p, *borrowed, *arguments))
        release: Any = weakref.finalize(address, _free, free, address.value, borrowed)
        release.atexit = False  # a daemon thread may still be in a call then
        self._address: c_void_p | None = address
        self._lenders, self._borrowers = lenders, weakref.WeakSet[Handle]()
        for lender in lenders:
            lender._borrowers.add(self)

    @property
    def address(self) -> c_void_p:
        if (address := self._address) is None:
            raise Error(f"this {type(self).__name__} is closed", "bad_input")
        return address

    def close(self) -> None:
        """Closes it, and every handle that was made from it."""
        self._address = None
        with suppress(KeyError):
            while True:
                self._borrowers.pop().close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Kernel(Handle):
    """A source file, parsed and analysed. text, if given, stands in for the file's contents.

    tcl is the path of Vitis directives that set the top function or trip counts.
    """

    def __init__(
        self,
        path: FilePath,
        *,
        text: str | bytes | None = None,
        top: str | None = None,
        include_dirs: Iterable[FilePath] = (),
        defines: Mapping[str, object] | None = None,
        params: Mapping[str, int] | None = None,
        assume_trips: int = 0,
        tcl: FilePath | None = None,
    ) -> None:
        options = _fill(
            _ParseOptions,
            name=_encode(os.fspath(path)),
            top=_encode(top),
            include_dirs=_strings(include_dirs),
            defines=_assignments(defines),
            params=_assignments(params, _whole),
            assume_trips=assume_trips,
            **_file_fields("tcl", tcl),
        )
        _check_type(text, str | bytes | None, "the source as str or bytes")
        source = text.encode() if isinstance(text, str) else text
        arguments = source, c_size_t(len(source or b"")), byref(options)
        super().__init__("progsg_python_parse", "progsg_kernel_free", [], *arguments)

    def graph(self, *, dot: bool = False) -> str:
        """The control and data flow graph, as JSON or for Graphviz."""
        write = function("progsg_kernel_graph", c_size_t, c_void_p, c_int, c_void_p, c_size_t)
        return _decode(_written(write, self.address, not dot))


class Model(Handle):
    """The weights: the shipped blob, unless path names another."""

    def __init__(self, path: FilePath | None = None, *, portable: bool = False) -> None:
        blob = _encode(_shipped("progsg-fast.bin", "weights") if path is None else path)
        options = _fill(_ModelOptions, portable=portable)
        super().__init__("progsg_model_load_file", "progsg_model_free", [], blob, byref(options))


class Space(Handle):
    """A kernel's open pragma choices. config and tcl are the paths of their files."""

    def __init__(
        self,
        kernel: Kernel,
        *,
        target: str | None = None,
        device: str | None = None,
        clock_ns: float = 0,
        no_auto: bool = False,
        unsafe_math: bool = False,
        generate: bool = False,
        config: FilePath | None = None,
        tcl: FilePath | None = None,
    ) -> None:
        _check_type(kernel, Kernel, "a Kernel")
        options = _fill(
            _SpaceOptions,
            target=_encode(target),
            device=_encode(device),
            clock_ns=clock_ns,
            no_auto=no_auto,
            unsafe_math=unsafe_math,
            generate=generate,
            **_file_fields("config", config),
            **_file_fields("tcl", tcl),
        )
        super().__init__("progsg_space_create", "progsg_space_free", [kernel], byref(options))
        self.kernel = kernel
        self.point_size: int = function("progsg_point_size", c_int, c_void_p)(self.address)

    def points(self, designs: Sequence[Design]) -> Any:
        """The designs as C points, one after another."""
        parse = function("progsg_point_parse", c_int, c_void_p, c_char_p, c_void_p, c_void_p)
        points = (c_int32 * (self.point_size * len(designs)))()
        space, start, error = self.address, ctypes.addressof(points), _Error()
        for index, design in enumerate(designs):
            point = start + 4 * self.point_size * index
            if not parse(space, _encode(_key(design)), point, byref(error)):
                _raise(error)
        return points

    def key(self, design: Design = "") -> str:
        """The full key of a design: what it leaves out takes its default."""
        return self._key_at(self.points([design]))

    def _key_at(self, point: Any) -> str:
        write = function("progsg_point_key", c_size_t, c_void_p, c_void_p, c_void_p, c_size_t)
        return _decode(_written(write, self.address, point))

    def info(self) -> dict[str, Any]:
        """progsg_info's fields. Its notes list what was assumed, and what is not modelled."""
        space = self.address  # which lends the strings
        info = _fields(function("progsg_space_info", _Info, c_void_p)(space))
        notes = [_fields(note) for note in info["notes"][: info.pop("note_count")]]
        capacity = dict(zip(_RESOURCES, info["capacity"], strict=True))
        return {**info, "notes": notes, "capacity": capacity}

    def emit(
        self,
        design: Design = "",
        form: str = "source",
        *,
        source_path: FilePath | None = None,
        directives_path: FilePath | None = None,
        include_dirs: Iterable[FilePath] = (),
        defines: Mapping[str, object] | None = None,
    ) -> bytes:
        """A design as a file's contents. form is progsg_form in lower case, such as "script"."""
        if form not in _FORMS:
            raise Error(f"the form is one of {_FORMS}, not {form!r}", "bad_input")
        paths = _encode(source_path), _encode(directives_path)
        options = _EmitOptions(
            _FORMS.index(form), *paths, _strings(include_dirs), _assignments(defines)
        )
        arguments = self.address, self.points([design]), byref(options)
        return _written(
            lambda text, size: call("progsg_emit", c_size_t, *arguments, text, c_size_t(size))
        )

    def record(
        self,
        measurements: Measurements,
        design: Design,
        report: FilePath | None,
        *,
        overwrite: bool = False,
    ) -> dict[str, Any]:
        """The measurements with one more run, from the tool's report. With none, it failed.

        An earlier, different result stays, unless it says less or overwrite is set.
        """
        run = _Run(key=_encode(_key(design)), report=_text(report))
        arguments = (
            self.address,
            _text(measurements),
            byref(run),
            c_size_t(1),
            c_int(_number("overwrite", c_int, overwrite)),
        )
        written = _written(
            lambda text, size: call("progsg_import", c_size_t, *arguments, text, c_size_t(size))
        )
        return dict(json.loads(written))


def _estimates(keys: Iterable[str], packed: bytes) -> list[Estimate]:
    rows = zip(keys, _ESTIMATE.iter_unpack(packed), strict=True)
    return [
        Estimate._make((key, *row[:-2], bool(row[-2]), _OUTCOMES[row[-1]])) for key, row in rows
    ]


def _budget(counts: Mapping[str, float]) -> tuple[float, ...]:
    """In C, zero selects the default and a negative number allows none."""
    _check_type(counts, Mapping, "a dict for the budget")
    if unknown := set(counts) - set(_RESOURCES):
        raise Error(f"a budget may name {_RESOURCES}, not {sorted(unknown)}", "bad_input")
    return tuple(
        (_number(name, c_double, counts[name]) or -1) if name in counts else 0
        for name in _RESOURCES
    )


def _embeddings(seen: Any) -> Embeddings:
    width = seen.width
    return Embeddings(
        design=seen.design[: seen.design_width],
        graph=seen.graph[:width] if seen.graph else [],
        source=seen.source[:width] if seen.source else [],
        nodes=[seen.nodes[i * width : (i + 1) * width] for i in range(seen.node_count)],
        tokens=[
            Token(**{**_fields(token), "embedding": token.embedding[:width]})
            for token in seen.tokens[: seen.token_count]
        ],
    )


class Estimator(Handle):
    """A model bound to a space. Calls from several threads take turns.

    In a forked process, as multiprocessing makes, it runs on one thread whatever `threads` is.
    """

    def __init__(self, model: Model, space: Space, *, threads: int = 0) -> None:
        _check_type(model, Model, "a Model first")
        _check_type(space, Space, "a Space second")
        options = byref(_fill(_EstimatorOptions, threads=threads))
        super().__init__(
            "progsg_estimator_create", "progsg_estimator_free", [model, space], options
        )
        self.space = space
        self._lock = threading.Lock()
        self._user: int | None = None  # the thread whose turn it is

    def _check_not_searching(self) -> None:
        if self._user == threading.get_ident():
            raise Error("an estimator cannot be used from its own search's progress", "bad_input")

    @contextmanager
    def _turn(self) -> Iterator[c_void_p]:
        self._check_not_searching()
        with self._lock:
            try:
                self._user = threading.get_ident()
                if os.getpid() != _PROCESS:
                    function("progsg_python_use_one_thread", None, c_void_p)(self.address)
                yield self.address
            finally:
                self._user = None

    def predict(self, designs: Iterable[Design] = ("",)) -> list[Estimate]:
        """Scores a batch; by default, the pragmas as written."""
        predict = function("progsg_predict", None, c_void_p, c_void_p, c_size_t, c_void_p)
        keys = [_key(design) for design in _several(designs)]
        estimates = []
        with self._turn() as estimator:
            for batch in (keys[start : start + _BATCH] for start in range(0, len(keys), _BATCH)):
                packed = (c_double * (len(batch) * _ESTIMATE.size // 8))()
                predict(estimator, self.space.points(batch), len(batch), packed)
                estimates += _estimates(batch, bytes(packed))
        return estimates

    def learn(self, measurements: Measurements) -> dict[str, int]:
        """Corrects all later results by real runs, in place of any earlier ones.

        Returns progsg_learned's fields.
        """
        learned = _Learned()
        with self._turn() as estimator:
            call("progsg_learn", c_int, estimator, _text(measurements), byref(learned))
        return _fields(learned)

    def explain(self, design: Design = "") -> list[dict[str, Any]]:
        """The kernel, its loops, calls, branches and arrays, each with progsg_part's fields."""
        point = self.space.points([design])
        with self._turn() as estimator:
            count = call("progsg_explain", c_int, estimator, point, None, c_int(0))
            parts = (_Part * count)()
            call("progsg_explain", c_int, estimator, point, parts, c_int(count))
            return [_fields(part) for part in parts]

    def embed(self, designs: Iterable[Design] = ("",)) -> list[list[float]]:
        """Each design's own embedding."""
        return [
            self._embed(design, lambda seen: seen.design[: seen.design_width])
            for design in _several(designs)
        ]

    def embeddings(self, design: Design = "") -> Embeddings:
        """Those of one design, its graph, nodes, source and tokens, and the tokens' attention."""
        return Embeddings._make(self._embed(design, _embeddings))

    def _embed(self, design: Design, copy: Callable[[Any], Any]) -> Any:
        point = self.space.points([design])
        with self._turn() as estimator:
            address = call("progsg_embed", c_void_p, estimator, point)
        try:
            return copy(_Embeddings.from_address(address))
        finally:
            _free("progsg_embeddings_free", address)

    def explore(
        self,
        *,
        exhaustive: bool = False,
        keep: int = 0,
        budget: Mapping[str, float] | None = None,
        lock: Design | None = None,
        goal_cycles: float = 0,
        pareto: bool = False,
        max_evaluations: int = 0,
        max_seconds: float = 0,
        seed: int = 0,
        among: Iterable[Design] | None = None,
        bold: bool = False,
        rerank: "Estimator | None" = None,
        candidates: int = 0,
        progress: Callable[[int, int], object] | None = None,
    ) -> Shortlist:
        """Searches the space. budget holds counts of "lut", "ff", "dsp" or "bram".

        rerank is another estimator of this space, which ranks the best `candidates` of the search.
        progress(evaluated, max_evaluations) is called on another thread; a true result cancels.
        It may use any handle but the estimators that search.
        """
        _check_type(rerank, Estimator | None, "an Estimator to rerank")
        if candidates and not rerank:
            raise Error("candidates needs rerank", "bad_input")
        candidates = _number("candidates", c_int, candidates)
        failures: list[BaseException] = []
        choices = [] if among is None else _several(among)
        points = self.space.points(choices)

        def report(_: object, state: Any) -> bool:
            try:
                now = state.contents
                return bool(failures or (progress and progress(now.evaluated, now.max_evaluations)))
            except BaseException as failure:
                failures.append(failure)
                return True

        options = _fill(
            _ExploreOptions,
            exhaustive=exhaustive,
            keep=keep,
            budget=_budget({} if budget is None else budget),
            lock=None if lock is None else _encode(_key(lock)),
            goal_cycles=goal_cycles,
            pareto=pareto,
            max_evaluations=max_evaluations,
            max_seconds=max_seconds,
            seed=seed,
            progress=_Reporter(report),
            among=None if among is None else ctypes.cast(points, c_void_p),
            among_count=len(choices),
            bold=bold,
        )
        for estimator in (self, rerank or self):
            estimator._check_not_searching()
        # The search runs on a thread of its own, so that this one can take a KeyboardInterrupt.
        with ThreadPoolExecutor(1) as pool:
            try:
                shortlist = pool.submit(self._search, options, rerank, candidates).result()
            except BaseException as failure:
                failures.append(failure)
        if failures:
            raise failures[0]
        return shortlist

    def _search(self, options: Any, ranker: "Estimator | None", candidates: int) -> Shortlist:
        with ExitStack() as turns:
            in_order = sorted({self, ranker or self}, key=id)  # one order, so no deadlock
            held = {estimator: turns.enter_context(estimator._turn()) for estimator in in_order}
            name = "progsg_explore_reranked" if ranker else "progsg_explore"
            second = (held[ranker], c_int(candidates)) if ranker else ()
            address = call(name, c_void_p, held[self], *second, byref(options))
        try:
            found = _Shortlist.from_address(address)
            stride = 4 * self.space.point_size
            keys = [self.space._key_at(found.points + stride * i) for i in range(found.count)]
            packed = ctypes.string_at(found.estimates, found.count * _ESTIMATE.size)
            nearest, measured = (
                _estimates([self.space._key_at(point)], bytes(estimate))[0] if point else None
                for point, estimate in (
                    (found.nearest_point, found.nearest),
                    (found.measured_point, found.measured),
                )
            )
            designs = _estimates(keys, packed)
            return Shortlist(designs, nearest, found.evaluated, _STOPS[found.stop], measured)
        finally:
            _free("progsg_shortlist_free", address)
