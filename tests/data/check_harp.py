"""Compares our loops with those in HARP's LLVM graphs: nests, trip counts and bound pragmas.

check_harp.py DATA
"""

import gzip
import re
import sys
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree

import checks
import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tools" / "train"))
from bridge import exports
from data import hlsyn

CONTROL, PRAGMA = "0", "3"
TWO_VALUES = {"PIPE": ("off", "flatten"), "PARA": (1, 2), "TILE": (1, 2)}


@dataclass
class Loop:
    depth: int  # inside its function
    trips: float | None  # None: the graph does not tell
    placeholders: set[str] = field(default_factory=set)


def read_graph(path):
    """The nodes' attributes by number, and the edges as (source, target, flow)."""
    root = ElementTree.fromstring(gzip.decompress(path.read_bytes()))
    titles = {item.get("id"): item.get("title") for item in root.findall(".//{*}attribute")}

    def values(item):
        return {titles[v.get("for")]: v.get("value") for v in item.findall(".//{*}attvalue")}

    nodes = {int(node.get("id")): values(node) for node in root.findall(".//{*}node")}
    edges = [
        (int(edge.get("source")), int(edge.get("target")), values(edge)["flow"])
        for edge in root.findall(".//{*}edge")
    ]
    return nodes, edges


def constant_trips(before, test, latch):
    """From the instructions of the blocks before the loop, of its test and of its step."""
    found = re.fullmatch(
        r"\S+ = load \w+, \w+\* (\S+),.*\n"
        r"(?:.* = [sz]ext .*\n)?"
        r".* = icmp [su](\w+) \w+ \S+, (\d+)\n.*",
        test,
    )
    if not found:
        return None
    start = re.findall(rf"store \w+ (\S+), \w+\* {re.escape(found[1])},", before)
    step = re.search(r"= add (?:nsw )?\w+ \S+, (-?\d+)", latch)
    if not start or not start[-1].isdigit() or not step:
        return None
    beyond = int(found[3]) + {"le": 1, "ge": -1}.get(found[2], 0)
    return len(range(int(start[-1]), beyond, int(step[1])))


def harp_loops(path):
    """Instructions are numbered in order, so a loop runs from its test to the branch back to it."""
    nodes, edges = read_graph(path)
    block = {number: (node["function"], node["block"]) for number, node in nodes.items()}
    code = {
        n: node.get("full_text", "") for n, node in sorted(nodes.items()) if node["type"] == "0"
    }

    def listing(member):
        return "\n".join(text for number, text in code.items() if block[number] == block[member])

    control = [(source, target) for source, target, flow in edges if flow == CONTROL]
    spans = sorted((head, latch) for latch, head in control if "!llvm.loop" in code.get(latch, ""))
    loops = {}
    for head, latch in spans:
        entry = min(source for source, target in control if target == head)
        depth = sum(first < head and latch < last for first, last in spans)
        trips = constant_trips(listing(entry), listing(head), listing(latch))
        loops[block[head]] = Loop(depth, trips)
    for source, target, flow in edges:
        if flow == PRAGMA and nodes[source]["type"] == PRAGMA:
            name = re.search(r"auto\{(.*)\}", nodes[source]["full_text"])[1]
            loops[block[target]].placeholders.add(name)
    return list(loops.values())


def our_loops(source):
    """One for each loop of the source, with functions in order of first call, as clang's."""
    with exports.open_space(source, hlsyn.SETTINGS["v21"]) as space:
        view = exports.View(space)
        regions, nesting, loops, first_call = view.regions, [(0, 0)], {}, {}
        for index, region in enumerate(regions[1:], 1):
            call, depth = (index, 0) if region["is_call"] else nesting[region["parent"]]
            nesting.append((call, depth + int(region["is_loop"])))
            if region["is_loop"] and region["line"] not in loops:
                loops[region["line"]] = Loop(depth, float(region["trips"]))
                first_call[region["line"]] = call
        for name, kind in re.findall(r"auto\{(__(\w{4})__\w+)\}", source.text.decode()):
            one, other = (view.pragmas(f"{name}-{value}") for value in TWO_VALUES[kind])
            for region in regions[np.any(one != other, axis=1)]:
                loops[region["line"]].placeholders.add(name)
    return [loops[line] for line in sorted(loops, key=first_call.get)]


def agree(ours, theirs):
    same_trips = theirs.trips is None or ours.trips == theirs.trips
    return same_trips and (ours.depth, ours.placeholders) == (theirs.depth, theirs.placeholders)


def main(data):
    paths = sorted((data / "hlsyn" / "graphs").glob("*.gexf.gz"))
    compared = []
    for path in paths:
        kernel = path.name.removesuffix(".gexf.gz")
        ours, theirs = our_loops(hlsyn.source(data, "v21", kernel)), harp_loops(path)
        compared += theirs
        if len(ours) != len(theirs) or not all(map(agree, ours, theirs)):
            yield False, f"{kernel} differs\n  ours   {ours}\n  HARP's {theirs}"
    trips = sum(loop.trips is not None for loop in compared)
    pragmas = sum(len(loop.placeholders) for loop in compared)
    counts = f"{len(compared)} loops, {trips} constant trip counts and {pragmas} pragmas"
    yield bool(paths), f"{len(paths)} kernels: {counts} compared"


if __name__ == "__main__":
    checks.run(main, __doc__)
