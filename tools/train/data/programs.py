"""A seeded generator of loop kernels with placeholders, and of designs for them."""

import math
import random
from dataclasses import dataclass, field

SHORT_SIZES = (3, 4, 5, 8)
SIZES = (10, 12, 16, 20, 24, 28, 30, 32, 40, 48, 50, 60, 64, 70, 80, 96, 100, 116, 120, 128)
LONG_SIZES = (150, 180, 200, 240, 256, 390, 400, 512, 1024)
TYPES = ("double", "double", "double", "float", "float", "int", "short")
MOST_ELEMENTS = 250_000
MOST_COPIES = 4096  # of a statement, in a design


@dataclass
class Loop:
    name: str
    trips: int
    around: list["Loop"]
    is_innermost: bool = True
    start: str = "0"
    end: str = ""  # if it is not the trips
    is_open: bool = True  # it has a parallel factor to choose under Merlin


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
        self.sizes = [draw.choice(SIZES + LONG_SIZES + SHORT_SIZES * (i == 2)) for i in range(3)]
        if draw.random() < 0.25:
            self.sizes[1] = self.sizes[0]
        self.buffered = not self.merlin and draw.random() < 0.6
        around = self.new_loops([], [draw.choice(SHORT_SIZES + SIZES)] * (draw.random() < 0.3))
        shapes = draw.choices((self.nest, self.window, self.sweep), (8, 1, 1), k=draw.randint(1, 3))
        nests = [shape(around) for shape in shapes]
        body = self.copies(around, False) + "".join(nests) + self.copies(around, True)
        self.text = self.function(self.loop_text(around[0], body) if around else body)

    def new_loop(self, around: list[Loop], trips: int) -> Loop:
        for outer in around:
            outer.is_innermost = False
        self.loops.append(Loop(f"L{len(self.loops)}", trips, around))
        return self.loops[-1]

    def loop_text(self, loop: Loop, body: str, clause: str = "") -> str:
        name, counter, end = loop.name, loop.name.lower(), loop.end or loop.trips
        header = f"for (int {counter} = {loop.start}; {counter} < {end}; {counter}++) {{\n"
        if not self.merlin:
            pragmas = f"#pragma HLS pipeline auto{{PIPE_{name}}}\n"
            pragmas += f"#pragma HLS unroll factor=auto{{PARA_{name}}}\n"
            return f"{header}{pragmas}{body}}}\n"
        pragmas = f"#pragma ACCEL parallel {clause} factor=auto{{PARA_{name}}}\n" * loop.is_open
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
        if draw.random() < 0.05:
            table = self.new_array(draw.choice(SIZES + LONG_SIZES))
            terms.append(f"{table}[(int){self.element(loops[-2:])[0]}]")
        operators = draw.choices("*+-/", (10, 5, 2, 1), k=len(terms) - 1)
        text = terms[0] + "".join(f" {a} {b}" for a, b in zip(operators, terms[1:], strict=True))
        return f"sqrt({text})" if self.type == "double" and draw.random() < 0.05 else text

    def new_loops(self, around: list[Loop], sizes: list[int]) -> list[Loop]:
        loops: list[Loop] = []
        for trips in sizes:
            loops.append(self.new_loop([*around, *loops], trips))
        return loops

    def wrap(self, loops: list[Loop], body: str, clause: str = "") -> str:
        for loop in reversed(loops):
            body = self.loop_text(loop, body, clause)
        return body

    def new_array(self, *extents: int) -> str:
        name = f"a{len(self.arrays)}"
        self.arrays[name] = extents
        return name

    def window(self, around: list[Loop]) -> str:
        """A convolution or a pooling: short loops that slide over the outer ones."""
        draw, side = self.draw, self.draw.choice((2, 3, 3, 5, 7, 9))
        outer = self.new_loops(around, draw.choices(SIZES, k=draw.randint(1, 2)))
        inner = self.new_loops([*around, *outer], [side] * len(outer))
        for loop in inner:
            loop.is_open = draw.random() < 0.6
        pairs = zip(outer, inner, strict=True)
        source = self.new_array(*(loop.trips + side - 1 for loop in outer))
        source += "".join(f"[{a.name.lower()} + {b.name.lower()}]" for a, b in pairs)
        step = f"sum += {source} * {self.element(inner)[0]};\n"
        step = f"if ({source} > sum) sum = {source};\n" if draw.random() < 0.2 else step
        body = self.wrap(inner, step, "reduction=sum" * (draw.random() < 0.6))
        result = self.element(outer, True)[0]
        return self.wrap(outer, f"{self.type} sum = 0;\n{body}{result} = sum;\n")

    def sweep(self, around: list[Loop]) -> str:
        """A stencil that updates its array in place, or a recurrence along it."""
        loops = self.new_loops(around, self.sizes[: self.draw.randint(1, 2)])
        own, *others = self.element(loops, True, spread=self.draw.randint(1, 2))
        factor = self.draw.choice(("scale", self.element(loops)[0]))
        return self.wrap(loops, f"{own} = ({' + '.join(others)}) * {factor};\n")

    def nest(self, around: list[Loop]) -> str:
        draw = self.draw
        depth = draw.choice((1, 2, 2, 2, 3, 3))
        loops = self.new_loops(around, draw.sample(self.sizes, depth))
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
        if draw.random() < 0.2:
            body += f"{self.element(loops[-1:], True)[0]} += {self.value(loops)};\n"
        first, last = loops[0], loops[-1]
        if depth > 1 and draw.random() < 0.15:
            body = f"if ({last.name.lower()} <= {first.name.lower()}) {{\n{body}}}\n"
        elif depth > 1 and last.trips >= first.trips and draw.random() < 0.15:
            setattr(last, draw.choice(("start", "end")), first.name.lower())
            last.is_open = False
        body = before + self.loop_text(last, body, clause) + after
        if depth > 1 and draw.random() < 0.25:
            (second,) = self.new_loops([*around, *loops[:-1]], [last.trips])
            both = [*loops[:-1], second]
            update = (
                f"{self.element(both[-draw.randint(1, 2) :], True)[0]} += {self.value(both)};\n"
            )
            body += self.loop_text(second, update)
        return self.wrap(loops[:-1], body)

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
            factor = draw.choice(factors[:8] + factors[-2:]) if unrolls and loop.is_open else 1
            is_inside = any(outer.name in dissolving for outer in loop.around)
            outer_copies = copies[loop.around[-1].name] if loop.around else 1
            copies[name] = outer_copies * (trips if is_inside else factor)
            if loop.is_open or not self.merlin:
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
