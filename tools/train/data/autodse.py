"""Reads an AutoDSE database into HLSyn's schema.

A database is a pickled dictionary whose values are pickles too. None of them is given to `pickle`.
Their instructions are read here as data: a class is only a name, and a call only a record of its
arguments, so nothing is imported or run.
"""

import pickletools
import re
from dataclasses import dataclass
from typing import Any

MAGIC = b"\x80"  # opens a pickle of protocol 2 or later
CLASSES = ("Result", "MerlinResult", "HLSResult", "BitgenResult", "HierPathNode", "Result.RetCode")
STATUSES = ("pass", "unavailable", "analyze_error", "early_reject", "timeout", "duplicated")

_VALUES = re.compile(r"BININT\d?|LONG\d|BINFLOAT|(SHORT_)?BIN(UNICODE|BYTES)8?")
_CONSTANTS = {"NONE": None, "NEWTRUE": True, "NEWFALSE": False, "EMPTY_TUPLE": ()}
_TUPLES = {"TUPLE1": 1, "TUPLE2": 2, "TUPLE3": 3}


class Refused(ValueError):
    pass


@dataclass(eq=False)
class Call:
    """What a pickle would have made."""

    arguments: tuple[Any, ...]
    state: Any = None


def _name(module: object, name: object) -> str:
    """Forks keep AutoDSE's classes in packages of other names. getattr spells a nested class."""
    if not isinstance(module, str) or not isinstance(name, str):
        raise TypeError
    is_ours = module.rpartition(".")[2] == "result" and name in CLASSES
    if not is_ours and (module, name) != ("builtins", "getattr"):
        raise Refused(
            f"it asks for {module[:60]}.{name[:60]}, which is no part of AutoDSE's results"
        )
    return name


def _store(target: dict[Any, Any], items: list[Any]) -> None:
    if not all(isinstance(key, str | bytes | int | float) for key in items[::2]):
        raise TypeError
    target.update(zip(items[::2], items[1::2], strict=True))


class _Machine:
    def __init__(self) -> None:
        self.stack: list[Any] = []
        self.outer: list[list[Any]] = []  # the stacks under each mark
        self.memo: dict[int, Any] = {}

    def take(self, count: int) -> list[Any]:
        return [self.stack.pop() for _ in range(count)][::-1]

    def marked(self) -> list[Any]:
        items, self.stack = self.stack, self.outer.pop()
        return items

    def make(self, code: str, argument: Any) -> Any:
        """The value of an instruction that leaves a new one on the stack."""
        if _VALUES.fullmatch(code):
            return argument
        if code in _CONSTANTS:
            return _CONSTANTS[code]
        if code in ("EMPTY_DICT", "EMPTY_LIST"):
            return {} if code == "EMPTY_DICT" else []
        if code in ("TUPLE", *_TUPLES):
            return tuple(self.marked() if code == "TUPLE" else self.take(_TUPLES[code]))
        if code in ("BINGET", "LONG_BINGET"):
            return self.memo[argument]
        if code in ("GLOBAL", "STACK_GLOBAL"):
            return _name(*(argument.split(" ", 1) if code == "GLOBAL" else self.take(2)))
        if code in ("REDUCE", "NEWOBJ"):
            return Call(self.take(2)[1])
        raise Refused(f"it has the pickle instruction {code}, which AutoDSE's results do not need")

    def follow(self, code: str, argument: Any) -> None:
        if code == "MARK":
            self.outer.append(self.stack)
            self.stack = []
        elif code in ("BINPUT", "LONG_BINPUT", "MEMOIZE"):
            self.memo[len(self.memo) if argument is None else argument] = self.stack[-1]
        elif code in ("APPEND", "APPENDS"):
            items = self.take(1) if code == "APPEND" else self.marked()
            self.stack[-1].extend(items)
        elif code in ("SETITEM", "SETITEMS"):
            items = self.take(2) if code == "SETITEM" else self.marked()
            _store(self.stack[-1], items)
        elif code == "BUILD":
            state = self.stack.pop()
            self.stack[-1].state = state
        elif code not in ("PROTO", "FRAME", "STOP"):
            value = self.make(code, argument)
            self.stack.append(value)


def _load(data: bytes) -> Any:
    machine = _Machine()
    for instruction, argument, _ in pickletools.genops(data):
        machine.follow(instruction.name, argument)
    (value,) = machine.stack
    return value


def _record(result: Call) -> dict[str, Any]:
    state = result.state
    (code,) = state["ret_code"].arguments
    return {
        "perf": float(state["perf"]),
        "res_util": {str(name): float(used) for name, used in state["res_util"].items()},
        "valid": bool(state["valid"]),
        "status": dict(enumerate(STATUSES))[-code],
    }


def _records(data: bytes) -> dict[str, dict[str, Any]]:
    entries = {
        key.decode() if isinstance(key, bytes) else key: _load(value)
        for key, value in _load(data).items()
        if isinstance(value, bytes) and value.startswith(MAGIC)
    }
    # The third level's `perf` is a run time on the board. A duplicate may repeat no result.
    records = {key: _record(entry) for key, entry in entries.items() if key[:4] in ("lv1:", "lv2:")}
    records = {key: r for key, r in records.items() if r["perf"] or r["status"] != "duplicated"}
    if version := re.search(r"(\d\d\.\d)$", entries.get("setup", {}).get("tool_version", "")):
        for record in records.values():
            record["target"] = f"merlin-20{version[1]}"
    return records


def read(data: bytes) -> dict[str, dict[str, Any]]:
    """Each record has the `target` that the database's tool version stands for, if it names one."""
    try:
        return _records(data)
    except Refused as error:
        raise ValueError(f"this database was not read: {error}") from error
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError) as error:
        raise ValueError("this is no AutoDSE database, or it is damaged or cut short") from error
