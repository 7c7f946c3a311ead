"""The kernel stage: a graph and a token stream in, one vector for each row of the kernel out.

tools/src/model/encoders.h is the same computation in C.
"""

from dataclasses import dataclass

import torch
from config import Config
from exports import Graph
from torch import Tensor, nn
from torch.nn import functional

LARGEST_SCORE = 60  # of attention over edges, whose softmax then needs no maximum


@dataclass
class Program:
    """What the encoders read. The first nodes are the blocks of the design stage's rows."""

    node_kinds: Tensor
    node_words: Tensor
    magnitudes: Tensor
    edges: Tensor  # [3, edges]: target, source, kind; each edge stands once for each direction
    tokens: Tensor  # [chunks, chunk - 1], padded with one past the last word, whose vector is zero
    pairs: Tensor  # [2, pairs]: a block and a chunk that exchange messages
    rows: int


def make_program(config: Config, graph: Graph) -> Program:
    start, end, kind = torch.from_numpy(graph.edges).long().T
    both_ways = torch.cat(
        [torch.stack([end, start, 2 * kind]), torch.stack([start, end, 2 * kind + 1])], dim=1
    )
    rows, content = int(graph.relations[-1, 0]) + 1, config.chunk - 1
    chunks = max(1, -(-len(graph.tokens) // content))
    tokens = torch.full((chunks * content,), len(config.token_words))
    tokens[: len(graph.tokens)] = torch.from_numpy(graph.tokens)
    home = torch.from_numpy(graph.node_token[:rows]).clamp(min=0) // content
    near = (home[:, None] - torch.arange(chunks)).abs() <= config.reach
    return Program(
        node_kinds=torch.from_numpy(graph.node_kind).long(),
        node_words=torch.from_numpy(graph.node_word).long(),
        magnitudes=torch.from_numpy(graph.node_magnitude),
        edges=both_ways,
        tokens=tokens.view(chunks, content),
        pairs=near.nonzero().T.contiguous(),
        rows=rows,
    )


def normalise(x: Tensor) -> Tensor:
    """Layer normalisation with no gain or bias: the next linear layer has those."""
    return functional.layer_norm(x, [int(x.shape[-1])])


def attend_along(query: Tensor, keys: Tensor, values: Tensor, target: Tensor, heads: int) -> Tensor:
    """Attention over edges: keys, values and target have one entry an edge. A query that no edge
    reaches gets zeros."""
    count, width = map(int, query.shape)
    split = (-1, heads, width // heads)
    scores = (query.index_select(0, target) * keys).view(split).sum(-1) * split[2] ** -0.5
    index = target[:, None].expand_as(scores)
    weights = scores.clamp(-LARGEST_SCORE, LARGEST_SCORE).exp()
    total = torch.zeros(count, heads).scatter_add(0, index, weights)
    shares = weights / total.gather(0, index)
    messages = (values.reshape(split) * shares[..., None]).flatten(1)
    return torch.zeros_like(query).scatter_add(0, target[:, None].expand_as(messages), messages)


def table(rows: int, width: int) -> nn.Parameter:
    return nn.Parameter(0.3 * torch.randn(rows, width))


class GraphLayer(nn.Module):
    """TransformerConv, with a vector for each kind and direction of edge, as a residual."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.width, self.heads = config.encoder_width, config.encoder_heads
        self.project = nn.Linear(config.encoder_width, 4 * config.encoder_width)
        self.edges = table(len(config.edge_kinds), 2 * config.encoder_width)  # both directions

    def forward(self, nodes: Tensor, edges: Tensor) -> Tensor:
        target, source, kind = edges
        query, key, value, skip = (
            part.contiguous() for part in self.project(normalise(nodes)).split(self.width, dim=1)
        )
        edge = self.edges.view(-1, self.width).index_select(0, kind)
        keys, values = key.index_select(0, source) + edge, value.index_select(0, source) + edge
        mixed: Tensor = attend_along(query, keys, values, target, self.heads) + skip
        return nodes + mixed.relu()


class Block(nn.Module):
    """The weights of a pre-normalised transformer layer, and what follows its attention."""

    def __init__(self, width: int, hidden: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.project = nn.Linear(width, 3 * width)
        self.merge = nn.Linear(width, width)
        self.up = nn.Linear(width, hidden)
        self.down = nn.Linear(hidden, width)

    def finish(self, x: Tensor, attended: Tensor) -> Tensor:
        x = x + self.merge(attended)
        change: Tensor = self.down(self.up(normalise(x)).relu())
        return x + change


class SourceLayer(Block):
    def forward(self, chunks: Tensor, outputs: int) -> Tensor:
        """Gives the first `outputs` positions of each chunk."""
        projected = self.project(normalise(chunks)).unflatten(2, (3, self.heads, -1))
        query, key, value = projected.permute(2, 0, 3, 1, 4).unbind()
        attended = functional.scaled_dot_product_attention(query[:, :, :outputs], key, value)
        return self.finish(chunks[:, :outputs], attended.transpose(1, 2).flatten(2))


class Exchange(nn.Module):
    """One direction of ProgSG's equation 3, between block nodes and summary tokens."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        width = config.encoder_width
        self.width, self.heads = config.encoder_width, config.encoder_heads
        self.query = nn.Linear(width, width)
        self.offer = nn.Linear(width, 2 * width)
        self.merge = nn.Linear(width, width)

    def forward(self, x: Tensor, others: Tensor, target: Tensor, source: Tensor) -> Tensor:
        keys, values = (
            self.offer(normalise(others)).index_select(0, source).split(self.width, dim=1)
        )
        attended = attend_along(self.query(normalise(x)), keys, values, target, self.heads)
        change: Tensor = self.merge(attended.relu())
        return x + change


class JointLayer(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.source = SourceLayer(config.encoder_width, config.encoder_hidden, config.encoder_heads)
        self.to_blocks = Exchange(config)
        self.to_chunks = Exchange(config)
        self.graph = GraphLayer(config)

    def forward(
        self, nodes: Tensor, chunks: Tensor, program: Program, outputs: int
    ) -> tuple[Tensor, Tensor]:
        chunks = self.source(chunks, outputs)
        blocks, summaries = nodes[: program.rows], chunks[:, 0]
        block, chunk = program.pairs
        nodes = torch.cat([self.to_blocks(blocks, summaries, block, chunk), nodes[program.rows :]])
        summaries = self.to_chunks(summaries, blocks, chunk, block)
        return self.graph(nodes, program.edges), torch.cat([summaries[:, None], chunks[:, 1:]], 1)


class Encoder(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        width = config.encoder_width
        self.node_kinds = table(len(config.node_kinds), width)
        self.node_words = table(len(config.node_words), width)
        self.magnitude = nn.Parameter(torch.randn(1, width))
        self.token_words = table(len(config.token_words), width)
        self.positions = table(config.chunk, width)
        self.gates = nn.Parameter(torch.zeros(2, width))  # of the first and the last pooling
        self.graph = nn.ModuleList(GraphLayer(config) for _ in range(config.graph_layers))
        self.joint = nn.ModuleList(JointLayer(config) for _ in range(config.joint_layers))

    def pool(self, known: Tensor, gate: int) -> Tensor:
        return (known * self.gates[gate]).sum(1).softmax(0) @ known

    def forward(self, program: Program) -> Tensor:
        """[rows, 3 * width]: the row's block, the graph summary and the source summary."""
        nodes = (
            self.node_kinds.index_select(0, program.node_kinds)
            + self.node_words.index_select(0, program.node_words)
            + program.magnitudes[:, None] * self.magnitude
        )
        known = nodes  # jumping knowledge: the maximum over layers
        for layer in self.graph:
            nodes = layer(nodes, program.edges)
            known = torch.maximum(known, nodes)

        words = functional.embedding(program.tokens, functional.pad(self.token_words, (0, 0, 0, 1)))
        summary = self.pool(normalise(known), 0).expand(words.shape[0], 1, -1)
        chunks = torch.cat([summary, words], dim=1) + self.positions
        for layer in self.joint:
            outputs = 1 if layer is self.joint[-1] else len(self.positions)
            nodes, chunks = layer(nodes, chunks, program, outputs)
            known = torch.maximum(known, nodes)

        known = normalise(known)
        summaries = torch.cat([self.pool(known, 1), normalise(chunks[:, 0]).mean(0)])
        return torch.cat([known[: program.rows], summaries.expand(program.rows, -1)], dim=1)
