"""Timing, the library's exports for benchmarks, the command, and Markdown tables."""

import ctypes
import json
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bridge import progsg
from bridge.converter import TOOLS

Runner = Callable[[], Any]
SECONDS, LEAST_CALLS = 0.12, 3
ESTIMATE_BYTES = 128  # more than a progsg_estimate has
_address = ctypes.c_void_p


def seconds(run: Runner, threads: int = 1) -> float:
    """For one call: the fastest of many. One thread's own clock leaves out other processes."""
    clock = time.thread_time if threads == 1 else time.perf_counter
    times: list[float] = []
    while len(times) < LEAST_CALLS or sum(times) < SECONDS:
        start = clock()
        run()
        times.append(clock() - start)
    return min(times)


def design_seconds(estimator: progsg.Estimator, keys: Sequence[str], threads: int = 1) -> float:
    """For one design, through progsg_predict, which caches nothing."""
    predict = progsg.function("progsg_predict", None, _address, _address, ctypes.c_size_t, _address)
    points = estimator.space.points(keys)
    estimates = ctypes.create_string_buffer(len(keys) * ESTIMATE_BYTES)
    return seconds(lambda: predict(estimator.address, points, len(keys), estimates), threads) / len(
        keys
    )


def kernel_seconds(model: progsg.Model, space: progsg.Space) -> float:
    """For all of progsg_estimator_create, which runs the encoders, and for freeing its result."""
    return seconds(lambda: progsg.Estimator(model, space, threads=1).close())


def levels(blob: Path) -> Iterator[tuple[str, progsg.Model]]:
    """A model for each instruction set that this CPU runs, the fastest first."""
    slow_down = progsg.function("progsg_bench_slow_down", ctypes.c_char_p, _address, ctypes.c_int)
    steps = 0
    while name := slow_down((model := progsg.Model(blob)).address, steps):
        yield name.decode(), model
        steps += 1


def peak(model: progsg.Model) -> float:
    """The int8 multiply-adds a second that the model's instruction set allows, or 0 if unknown."""
    run = progsg.function("progsg_bench_peak", ctypes.c_double, _address, ctypes.c_int)
    return float(run(model.address, 500_000)) / seconds(lambda: run(model.address, 500_000))


def memory(estimator: progsg.Estimator) -> int:
    return int(progsg.function("progsg_bench_memory", ctypes.c_size_t, _address)(estimator.address))


def is_small(estimator: progsg.Estimator, most: int) -> bool:
    ask = progsg.function("progsg_bench_is_small", ctypes.c_int, _address, ctypes.c_int64)
    return bool(ask(estimator.address, most))


@dataclass
class Run:
    seconds: float  # from process start
    megabytes: float
    output: bytes

    @property
    def result(self) -> Any:
        return json.loads(self.output)


def command(*words: object) -> Run:
    """Runs progsg. A search in which nothing fits is no error."""
    done = subprocess.run(
        [TOOLS / "measure", TOOLS / "progsg", *map(str, words)], capture_output=True, check=False
    )
    if done.returncode > 1:
        raise RuntimeError(done.stderr.decode())
    elapsed, kilobytes = done.stderr.split()[-2:]
    return Run(float(elapsed), int(kilobytes) / 1024, done.stdout)


def options(**values: object) -> list[str]:
    """The command's words for the values that are set."""
    words = []
    for name, value in values.items():
        if value:
            words += ["--" + name.replace("_", "-"), *([] if value is True else [str(value)])]
    return words


def rate(each: float) -> str:
    """How many a second, to three digits."""
    return f"{float(f'{1 / each:.3g}'):,.0f}"


def table(head: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    lines = ["| " + " | ".join(map(str, row)) + " |" for row in (head, *rows)]
    print(lines[0], "|---" * len(head) + "|", *lines[1:], "", sep="\n", flush=True)
