"""How time and memory grow when a generated kernel has ten times as much of something."""

import random
from collections.abc import Callable
from pathlib import Path

import probes
from bridge import progsg

DESIGNS = 64
TARGETS = ("merlin-2021.1", "vitis-2021.1")
HEAD = "void grow(float a[32][32], float b[32][32], float c[32][32]) {\n"
NEST = "for (int i = 0; i < 32; i++)\nfor (int j = 0; j < 32; j++) {{\n{}}}\n"


def statement(index: int, terms: int = 1) -> str:
    target, source = "abc"[index % 3], "bca"[index % 3]
    products = (f"{source}[i][(j + {index + n}) % 32] * {index + n + 2}" for n in range(terms))
    return f"{target}[i][j] += {' + '.join(products)};\n"


# Each gives the kernel's body. At a scale of 1, they have the size of a kernel in the data.
SHAPES: dict[str, Callable[[int], str]] = {
    "Loops": lambda scale: "".join(NEST.format(statement(n)) for n in range(4 * scale)),
    "Statements": lambda scale: NEST.format("".join(map(statement, range(8 * scale)))),
    "Tokens of one statement": lambda scale: NEST.format(statement(0, 16 * scale)),
}


def random_keys(space: progsg.Space) -> list[str]:
    """Designs that unroll one loop in four."""
    draw = random.Random(0)
    names = [pair.partition("-")[0] for pair in space.key().split(".") if "PARA" in pair]
    return [
        ".".join(f"{name}-{draw.choice((2, 4, 8))}" for name in names if draw.random() < 0.25)
        for _ in range(DESIGNS)
    ]


def costs(model: progsg.Model, body: str, target: str) -> tuple[float, ...]:
    """Seconds from the text to an estimator, seconds for a design, and bytes."""

    def prepare() -> progsg.Estimator:
        kernel = progsg.Kernel("grow.c", text=f"{HEAD}{body}}}\n".encode())
        return progsg.Estimator(
            model, progsg.Space(kernel, target=target, generate=True), threads=1
        )

    estimator = prepare()
    each = probes.design_seconds(estimator, random_keys(estimator.space))
    return probes.seconds(prepare), each, probes.memory(estimator)


def report(blob: Path) -> None:
    model, rows = progsg.Model(blob), []
    for shape, body in SHAPES.items():
        for target in TARGETS:
            pairs = zip(costs(model, body(1), target), costs(model, body(10), target), strict=True)
            flow = target.partition("-")[0].title()
            rows.append([f"{shape}, {flow}", *(f"{large / small:.1f}" for small, large in pairs)])
    probes.table(["Growth with ten times the", "Time to prepare", "Time a design", "Memory"], rows)
