"""progsg.h from Python: estimate and explore HLS designs. It needs only the standard library.

    import progsg

    kernel = progsg.Kernel("gemm.c")
    space = progsg.Space(kernel, generate=True)
    estimator = progsg.Estimator(progsg.Model(), space)
    best = estimator.explore(keep=3).designs[0]
    print(best.key, best.cycles, estimator.explain(best.key))

Build the shared library with `make -C tools library`, or name one in PROGSG_LIBRARY. Options mean
what they do in progsg.h. A handle is freed by `close`, by `with` or by garbage collection, and
never before those that were made from it.
"""

import ctypes
import functools
import json
import os
import struct
import threading
import weakref
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from ctypes import POINTER, byref, c_char_p, c_double, c_int, c_int32, c_int64, c_size_t, c_void_p
from pathlib import Path
from typing import Any, NamedTuple, Self

FilePath = str | os.PathLike[str]
Design = str | Mapping[str, object]  # a design key, or parameters with their values
Measurements = FilePath | Mapping[str, Any]  # in HLSyn's schema: a JSON file, or its contents

_TOOLS = Path(__file__).resolve().parents[1]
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


def _structure(**fields: Any) -> Any:
    return type("Structure", (ctypes.Structure,), {"_fields_": list(fields.items())})


_Error = _structure(
    status=c_int, line=c_int, column=c_int, file=ctypes.c_char * 256, message=ctypes.c_char * 512
)
_Reader = ctypes.CFUNCTYPE(c_int, c_void_p, c_char_p, POINTER(c_char_p), POINTER(c_size_t))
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
    read=_Reader,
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


@functools.cache
def _library() -> ctypes.CDLL:
    path = Path(os.environ.get("PROGSG_LIBRARY") or _TOOLS / "build" / "libprogsg.so")
    if not path.is_file():
        advice = "build it with `make -C tools library`, or set PROGSG_LIBRARY"
        raise Error(f"there is no library at '{path}'; {advice}", "cannot_read")
    return ctypes.CDLL(str(path.resolve()))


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


def _assignments(values: Mapping[str, object] | None) -> Any:
    return _strings(f"{name}={value}" for name, value in (values or {}).items())


def _key(design: Design) -> str:
    if isinstance(design, str):
        return design
    return ".".join(f"{name}-{'NA' if value == '' else value}" for name, value in design.items())


def _fill(structure: Any, **values: Any) -> Any:
    """ctypes would wrap an integer that is too large for its field."""
    filled = structure(**values)
    for name, value in values.items():
        if isinstance(value, int) and getattr(filled, name) != value:
            raise Error(f"{name} cannot be {value}", "bad_input")
    return filled


def _raise(error: Any) -> None:
    place = _decode(error.file), error.line, error.column
    raise Error(_decode(error.message), _STATUSES[error.status], *place)


def _call(name: str, result: Any, *arguments: Any) -> Any:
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
        data = json.dumps(dict(source)).encode()
        return _Text(data, len(data))
    return _Text(*_file_fields("data", source).values())


def _fields(structure: Any) -> dict[str, Any]:
    values = {name: getattr(structure, name) for name, _ in structure._fields_}
    return {name: _decode(v) if isinstance(v, bytes) else v for name, v in values.items()}


class _Ownership:
    """Outlives its handle, so that the order of freeing holds in any order of collection."""

    def __init__(self, address: int, free: Any, lenders: Sequence["_Ownership"]) -> None:
        self.address, self.free_function, self.lenders = address, free, lenders
        self.borrowers: set[_Ownership] = set()
        for lender in lenders:
            lender.borrowers.add(self)

    def free(self) -> None:
        for borrower in list(self.borrowers):
            borrower.free()
        address, self.address = self.address, 0
        self.free_function(address)
        for lender in self.lenders:
            lender.borrowers.discard(self)


class Handle:
    """Owns what create(*lenders, *arguments, error) returns."""

    def __init__(self, create: str, free: str, lenders: Sequence["Handle"], *arguments: Any):
        address = _call(create, c_void_p, *(lender.address for lender in lenders), *arguments)
        self._lenders = lenders
        self._ownership: _Ownership = _Ownership(
            address, function(free, None, c_void_p), [lender._ownership for lender in lenders]
        )
        weakref.finalize(self, self._ownership.free)

    @property
    def address(self) -> c_void_p:
        if not self._ownership.address:
            raise Error(f"this {type(self).__name__} is closed", "bad_input")
        return c_void_p(self._ownership.address)

    def close(self) -> None:
        """Frees it, after every handle that was made from it."""
        self._ownership.free()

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
            name=_encode(path),
            top=_encode(top),
            include_dirs=_strings(include_dirs),
            defines=_assignments(defines),
            params=_assignments(params),
            assume_trips=assume_trips,
            **_file_fields("tcl", tcl),
        )
        free = "progsg_kernel_free"
        if text is None:
            super().__init__("progsg_parse_file", free, [], c_char_p(_encode(path)), byref(options))
            return
        included: list[bytes] = []

        def read(_: object, name: bytes, contents: Any, size: Any) -> int:
            try:
                included.append(Path(os.fsdecode(name)).read_bytes())
            except OSError:
                return 0
            contents[0], size[0] = included[-1], len(included[-1])
            return 1

        options.read = _Reader(read)
        source = text.encode() if isinstance(text, str) else text
        super().__init__("progsg_parse", free, [], source, c_size_t(len(source)), byref(options))

    def graph(self, *, dot: bool = False) -> str:
        """The control and data flow graph, as JSON or for Graphviz."""
        write = function("progsg_kernel_graph", c_size_t, c_void_p, c_int, c_void_p, c_size_t)
        return _decode(_written(write, self.address, not dot))


class Model(Handle):
    """The weights: the shipped blob, unless path names another."""

    def __init__(self, path: FilePath | None = None, *, portable: bool = False) -> None:
        blob = _encode(_TOOLS.parent / "weights" / "progsg-fast.bin" if path is None else path)
        options = _ModelOptions(portable=portable)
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
        options = _SpaceOptions(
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
        info = _fields(function("progsg_space_info", _Info, c_void_p)(self.address))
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
            lambda text, size: _call("progsg_emit", c_size_t, *arguments, text, c_size_t(size))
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
        arguments = self.address, _text(measurements), byref(run), c_size_t(1), c_int(overwrite)
        written = _written(
            lambda text, size: _call("progsg_import", c_size_t, *arguments, text, c_size_t(size))
        )
        return dict(json.loads(written))


def _estimates(keys: Iterable[str], packed: bytes) -> list[Estimate]:
    rows = zip(keys, _ESTIMATE.iter_unpack(packed), strict=True)
    return [
        Estimate._make((key, *row[:-2], bool(row[-2]), _OUTCOMES[row[-1]])) for key, row in rows
    ]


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
    """A model bound to a space. Calls from several threads take turns."""

    def __init__(self, model: Model, space: Space, *, threads: int = 0) -> None:
        options = byref(_fill(_EstimatorOptions, threads=threads))
        super().__init__(
            "progsg_estimator_create", "progsg_estimator_free", [model, space], options
        )
        self.space = space
        self._turn = threading.Lock()

    def predict(self, designs: Iterable[Design] = ("",)) -> list[Estimate]:
        """Scores a batch; by default, the pragmas as written."""
        predict = function("progsg_predict", None, c_void_p, c_void_p, c_size_t, c_void_p)
        keys = [_key(design) for design in _several(designs)]
        points = self.space.points(keys)
        packed = (c_double * (len(keys) * _ESTIMATE.size // 8))()
        with self._turn:
            predict(self.address, points, len(keys), packed)
        return _estimates(keys, bytes(packed))

    def learn(self, measurements: Measurements) -> dict[str, int]:
        """Corrects all later results by real runs, in place of any earlier ones.

        Returns progsg_learned's fields.
        """
        learned = _Learned()
        with self._turn:
            _call("progsg_learn", c_int, self.address, _text(measurements), byref(learned))
        return _fields(learned)

    def explain(self, design: Design = "") -> list[dict[str, Any]]:
        """The kernel, its loops, calls, branches and arrays, each with progsg_part's fields."""
        point = self.space.points([design])
        with self._turn:
            count = _call("progsg_explain", c_int, self.address, point, None, c_int(0))
            parts = (_Part * count)()
            _call("progsg_explain", c_int, self.address, point, parts, c_int(count))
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
        with self._turn:
            address = _call("progsg_embed", c_void_p, self.address, point)
        try:
            return copy(_Embeddings.from_address(address))
        finally:
            function("progsg_embeddings_free", None, c_void_p)(address)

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
        """
        budget = budget or {}
        if unknown := set(budget) - set(_RESOURCES):
            raise Error(f"a budget may name {_RESOURCES}, not {sorted(unknown)}", "bad_input")
        if candidates and not rerank:
            raise Error("candidates needs rerank", "bad_input")
        if c_int(candidates).value != candidates:
            raise Error(f"candidates cannot be {candidates}", "bad_input")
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
            # In C, zero selects the default and a negative number allows none.
            budget=tuple((budget[name] or -1) if name in budget else 0 for name in _RESOURCES),
            lock=None if lock is None else _encode(_key(lock)),
            goal_cycles=goal_cycles,
            pareto=pareto,
            max_evaluations=max_evaluations,
            max_seconds=max_seconds,
            seed=seed,
            progress=_Reporter(report),
            among=None if among is None else ctypes.addressof(points),
            among_count=len(choices),
            bold=bold,
        )
        # The search runs on a thread of its own, so that this one can take a KeyboardInterrupt.
        with ExitStack() as turns, ThreadPoolExecutor(1) as pool:
            for estimator in sorted({self, rerank or self}, key=id):  # one order, so no deadlock
                turns.enter_context(estimator._turn)
            try:
                shortlist = pool.submit(self._search, options, rerank, candidates).result()
            except BaseException as failure:
                failures.append(failure)
        if failures:
            raise failures[0]
        return shortlist

    def _search(self, options: Any, ranker: "Estimator | None", candidates: int) -> Shortlist:
        name = "progsg_explore_reranked" if ranker else "progsg_explore"
        second = (ranker.address, c_int(candidates)) if ranker else ()
        address = _call(name, c_void_p, self.address, *second, byref(options))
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
            function("progsg_shortlist_free", None, c_void_p)(address)
