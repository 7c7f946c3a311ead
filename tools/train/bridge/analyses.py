"""Four compiler analyses of the library's graph, which label pairs of nodes for pre-training.

Control passes through *statements*: the heads of regions, and stores. Every other operation is
part of the statements that use its result. A loop's test stands for its counter.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from bridge import exports
from bridge.exports import Graph
from data.labels import Array


class Relation(NamedTuple):
    """Whether it holds from each of the first nodes to each of the second."""

    first: Array
    second: Array
    holds: Array  # [first, second] bool


def product(left: Array, right: Array) -> Array:
    return np.asarray(left.astype(np.float32) @ right.astype(np.float32) > 0)


def closure(step: Array) -> Array:
    """Where one step or more lead."""
    while not np.array_equal(further := step | product(step, step), step):
        step = further
    return step


class Analyses:
    def __init__(self, graph: Graph) -> None:
        names = exports.vocabulary()
        self.graph = graph
        self.kinds = np.array(names.node_kinds)[graph.node_kind]
        self.words = np.array([word.partition(".")[0] for word in names.node_words])[
            graph.node_word
        ]
        is_head = np.isin(self.words, ("entry", "test", "call", "branch"))
        self.statements = np.flatnonzero(is_head | (self.words == "store"))  # the entry is first
        is_array = (self.kinds == "block") & (np.arange(len(is_head)) >= is_head.sum())
        self.is_value = is_array | (self.kinds == "variable") | (self.words == "test")
        self.data = self.edges("data")
        self.next = self.successors(np.flatnonzero(is_head))

    def edges(self, *kinds: str) -> Array:
        """[nodes, nodes] bool"""
        start, end, kind = self.graph.edges.T
        chosen = np.isin(kind, [exports.vocabulary().edge_kinds.index(name) for name in kinds])
        matrix = np.zeros((len(self.kinds), len(self.kinds)), np.bool_)
        matrix[start[chosen], end[chosen]] = True
        return matrix

    def successors(self, heads: Array) -> Array:
        """[statements, statements]. The graph lets an arm or a callee end at its last statement;
        here that goes on to what follows the head, as the program does."""
        control = self.edges("control", "call")
        region = self.edges("block").argmax(0)  # whose chain of statements a node is in
        region[heads] = self.edges("hierarchy").argmax(0)[: len(heads)]
        for index, head in enumerate(heads):
            if self.words[head] not in ("branch", "call"):
                continue
            inside = np.intersect1d(np.flatnonzero(region == index), self.statements)
            onward = control[head] & (region != index)
            for last in inside:
                if not control[last, inside].any():
                    control[last] |= onward
                    control[head] &= ~onward | (self.words[head] == "branch")
        return np.asarray(control[np.ix_(self.statements, self.statements)])

    def reachability(self) -> Relation:
        """Control can pass from the first statement to the second."""
        return Relation(self.statements, self.statements, closure(self.next))

    def dominators(self) -> Relation:
        """Every path from the entry to the second statement passes through the first."""
        itself = np.eye(len(self.statements), dtype=np.bool_)
        avoiding = itself[:1] & ~itself  # [avoided, reached]
        while not np.array_equal(
            further := (avoiding | product(avoiding, self.next)) & ~itself, avoiding
        ):
            avoiding = further
        return Relation(self.statements, self.statements, ~avoiding)

    def dependence(self) -> Relation:
        """The first instruction's result flows into the second, directly or through others."""
        nodes = np.flatnonzero(self.kinds != "block")
        is_instruction = self.kinds[nodes] == "instruction"
        flows = closure(self.data[np.ix_(nodes, nodes)])[np.ix_(is_instruction, is_instruction)]
        return Relation(nodes[is_instruction], nodes[is_instruction], flows)

    def liveness(self) -> Relation:
        """After the statement, the array, argument or counter may be read before it is set again.
        A store sets one element, and so ends no array's life."""
        values = np.flatnonzero(self.is_value)
        is_inner = ~self.is_value
        is_inner[self.statements] = False
        inner = np.flatnonzero(is_inner)
        within = closure(self.data[np.ix_(inner, inner)]) | np.eye(len(inner), dtype=np.bool_)
        feeds = product(within, self.data[np.ix_(inner, self.statements)])
        reads = self.data[np.ix_(values, self.statements)]  # [values, statements]
        reads = reads | product(self.data[np.ix_(values, inner)], feeds)
        # A counter that is an operand has a node of its own, which its loop's test sets.
        is_test = self.words[self.statements] == "test"
        sets = (self.data[np.ix_(self.statements, values)].T & is_test) | (
            values[:, None] == self.statements
        )
        live = np.zeros_like(reads)
        while not np.array_equal(wider := product(reads | (live & ~sets), self.next.T), live):
            live = wider
        return Relation(self.statements, values, live.T)


TASKS: dict[str, Callable[[Analyses], Relation]] = {
    "reachability": Analyses.reachability,
    "dominators": Analyses.dominators,
    "dependence": Analyses.dependence,
    "liveness": Analyses.liveness,
}


def sample_pairs(graph: Graph, random: np.random.Generator, count: int) -> Array:
    """[tasks, count, 3]: two nodes, and whether the relation holds. Pairs are drawn evenly, but
    for those of a node with itself, which a network would tell at a glance."""
    analyses, drawn = Analyses(graph), []
    for task in TASKS.values():
        first, second, holds = task(analyses)
        row, column = random.choice(np.argwhere(first[:, None] != second), count).T
        drawn.append(np.column_stack([first[row], second[column], holds[row, column]]))
    return np.stack(drawn)
