"""A seeded generator of loop kernels with placeholders, and of designs for them."""

import math
import random
from dataclasses import dataclass, field

SIZES = (
    3,
    4,
    5,
    8,
    9,
    12,
    16,
    20,
    24,
    30,
    32,
    48,
    50,
    64,
    72,
    96,
    100,
    128,
    150,
    200,
    256,
    512,
    1024,
)
TYPES = ("double", "double", "double", "float", "float", "int", "short")
MOST_ELEMENTS = 250_000
MOST_COPIES = 4096  # of a statement, in a design


@dataclass
class Loop:
    name: str
    trips: int
    around: list["Loop"]
    is_innermost: bool = True


@dataclass
class Program:
    """Writes itself on creation. Vitis kernels may work on local copies, which can be split."""

    draw: random.Random
    merlin: bool
    loops: list[Loop] = field(default_factory=list)
    arrays: dict[str, tuple[int, ...]] = field(default_factory=dict)
    written: set[str] = field(default_factory=set)
    buffered: bool = False

    def __post_init__(self) -> None:
        draw = self.draw
        self.type = draw.choice(TYPES)
        self.sizes = [draw.choice(SIZES[4:]), draw.choice(SIZES[4:]), draw.choice(SIZES)]
        self.buffered = not self.merlin and draw.random() < 0.6
        around = [self.new_loop([], draw.choice(SIZES[:12]))] if draw.random() < 0.35 else []
        nests = [
            self.nest(around, draw.choice((1, 2, 2, 2, 3, 3))) for _ in range(draw.randint(1, 3))
        ]
        body = self.copies(around, False) + "".join(nests) + self.copies(around, True)
        self.text = self.function(self.loop_text(around[0], body) if around else body)

    def new_loop(self, around: list[Loop], trips: int) -> Loop:
        for outer in around:
            outer.is_innermost = False
        self.loops.append(Loop(f"L{len(self.loops)}", trips, around))
        return self.loops[-1]

    def loop_text(self, loop: Loop, body: str, clause: str = "") -> str:
        name, counter = loop.name, loop.name.lower()
        header = f"for (int {counter} = 0; {counter} < {loop.trips}; {counter}++) {{\n"
        if not self.merlin:
            pragmas = f"#pragma HLS pipeline auto{{PIPE_{name}}}\n"
            pragmas += f"#pragma HLS unroll factor=auto{{PARA_{name}}}\n"
            return f"{header}{pragmas}{body}}}\n"
        pragmas = f"#pragma ACCEL parallel {clause} factor=auto{{PARA_{name}}}\n"
        if not loop.is_innermost:
            pragmas += f"#pragma ACCEL pipeline auto{{PIPE_{name}}}\n"
            pragmas += f"#pragma ACCEL tile factor=auto{{TILE_{name}}}\n"
        return f"{pragmas}{header}{body}}}\n"

    def element(self, loops: list[Loop], is_written: bool = False, spread: int = 0) -> list[str]:
        """An element that the loops index, and with a spread some of its neighbours."""
        draw = self.draw
        while math.prod(loop.trips + spread for loop in loops) > MOST_ELEMENTS:
            loops = loops[1:]
        shape = tuple(loop.trips + spread for loop in loops)
        is_flat = len(shape) == 2 and draw.random() < 0.25
        extents = (math.prod(shape),) if is_flat else shape
        alike = [name for name, known in self.arrays.items() if known == extents]
        name = draw.choice(alike) if alike and draw.random() < 0.4 else f"a{len(self.arrays)}"
        self.arrays[name] = extents
        if is_written:
            self.written.add(name)
        found = []
        for _ in range(draw.randint(2, 6) if spread else 1):
            index = [f"({loop.name.lower()} + {draw.randint(0, spread)})" for loop in loops]
            index = [f"{index[0]} * {shape[1]} + {index[1]}"] if is_flat else index
            found.append(name + "".join(f"[{part}]" for part in index))
        return found

    def value(self, loops: list[Loop]) -> str:
        draw, terms = self.draw, []
        for _ in range(draw.randint(1, 3)):
            used = draw.sample(loops, draw.randint(1, min(len(loops), 2)))
            used = [*(loop for loop in used if loop is not loops[-1]), loops[-1]][-2:]
            used = used[::-1] if draw.random() < 0.25 else used
            terms.append(f"({' + '.join(self.element(used, spread=2 * (draw.random() < 0.2)))})")
        if draw.random() < 0.3:
            terms.append("scale")
        operators = draw.choices("*+-/", (10, 5, 2, 1), k=len(terms) - 1)
        text = terms[0] + "".join(f" {a} {b}" for a, b in zip(operators, terms[1:], strict=True))
        return f"sqrt({text})" if self.type == "double" and draw.random() < 0.05 else text

    def nest(self, around: list[Loop], depth: int) -> str:
        draw = self.draw
        loops: list[Loop] = []
        for trips in draw.sample(self.sizes, depth):
            loops.append(self.new_loop([*around, *loops], trips))
        before = after = clause = ""
        kind = draw.choice(("map", "sum", "sum", "update")) if depth > 1 else "map"
        if kind == "sum":
            result = self.element(loops[:-1], True)[0]
            total = result if draw.random() < 0.5 else "sum"
            before = f"{self.type} sum = 0;\n" if total == "sum" else f"{total} = 0;\n"
            after = f"{result} = sum * scale;\n" if total == "sum" else ""
            clause = f"reduction={total.partition('[')[0]}" if draw.random() < 0.7 else ""
            body = f"{total} += {self.value(loops)};\n"
        else:
            indexed = loops if kind == "map" else [*loops[:-2], loops[-1]]
            operator = "=" if kind == "map" and draw.random() < 0.7 else "+="
            body = f"{self.element(indexed, True)[0]} {operator} {self.value(loops)};\n"
        if depth > 1 and draw.random() < 0.15:
            body = f"if ({loops[-1].name.lower()} <= {loops[0].name.lower()}) {body}"
        body = before + self.loop_text(loops[-1], body, clause) + after
        for loop in reversed(loops[:-1]):
            body = self.loop_text(loop, body)
        return body

    def copies(self, around: list[Loop], outwards: bool) -> str:
        """Moves the local arrays' contents, by memcpy or by loops that have their own pragmas."""
        text = ""
        for name, extents in self.arrays.items() if self.buffered else ():
            to, source = (f"{name}_port", name) if outwards else (name, f"{name}_port")
            if outwards != (name in self.written) and (outwards or self.draw.random() < 0.6):
                continue
            if len(extents) > 1 or self.draw.random() < 0.4:
                text += f"memcpy({to}, {source}, sizeof {name});\n"
                continue
            loop = self.new_loop(around, extents[0])
            index = f"[{loop.name.lower()}]"
            text += self.loop_text(loop, f"{to}{index} = {source}{index};\n")
        return text

    def function(self, body: str) -> str:
        ports, before = [f"{self.type} scale"], ""
        is_axi = not self.merlin and self.draw.random() < 0.5
        for name, extents in self.arrays.items():
            shape = "".join(f"[{extent}]" for extent in extents)
            port = name + "_port" * self.buffered
            ports.append(f"{self.type} {port}{shape}")
            bundle = self.draw.choice(("shared", name))
            before += f"#pragma HLS interface m_axi port={port} bundle={bundle}\n" * is_axi
            if not self.buffered:
                continue
            before += f"{self.type} {name}{shape};\n#pragma HLS array_partition variable={name} "
            before += f"type=auto{{TYPE_{name}}} factor=auto{{BANKS_{name}}} dim={len(extents)}\n"
        head = "#include <math.h>\n#include <string.h>\n" + "#pragma ACCEL kernel\n" * self.merlin
        return f"{head}void kernel({', '.join(ports)}) {{\n{before}{body}}}\n"

    def design(self) -> str:
        """The key of a random design that is not absurdly large."""
        draw, values = self.draw, {}
        copies: dict[str, int] = {}
        dissolving = set()
        for loop in self.loops:
            name, trips = loop.name, loop.trips
            factors = [f for f in range(2, trips + 1) if trips % f == 0 or f in (2, 4, 8, 16, 32)]
            unrolls = draw.random() < (0.7 if loop.is_innermost else 0.3)
            factor = draw.choice(factors[:8] + factors[-1:]) if unrolls else 1
            is_inside = any(outer.name in dissolving for outer in loop.around)
            outer_copies = copies[loop.around[-1].name] if loop.around else 1
            copies[name] = outer_copies * (trips if is_inside else factor)
            values[f"PARA_{name}"] = str(1 if is_inside else factor)
            is_pipelined = not is_inside and draw.random() < (0.5 if loop.is_innermost else 0.25)
            if is_pipelined:
                dissolving.add(name)
            if not self.merlin:
                values[f"PIPE_{name}"] = "   " if is_pipelined else "NA"
            elif not loop.is_innermost:
                values[f"PIPE_{name}"] = (
                    "flatten" if is_pipelined else draw.choice(("off",) * 3 + ("NA",))
                )
                values[f"TILE_{name}"] = str(draw.choice((1,) * 12 + (2, 4, 8)))
        for name in self.arrays if self.buffered else ():
            values[f"TYPE_{name}"] = draw.choice(("NA", "cyclic", "cyclic", "block"))
            values[f"BANKS_{name}"] = str(draw.choice((2, 2, 4, 8, 16, 32)))
        if max(copies.values()) > MOST_COPIES:
            return self.design()
        return ".".join(f"{name}-{value}" for name, value in values.items())
