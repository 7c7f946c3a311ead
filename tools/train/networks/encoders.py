"""The kernel stage of every variant: graphs and texts in, one vector for each row out.

tools/src/model/encoders.h is the same computation in C. A tensor has the same name in all variants
that have it, so that one can start from another's weights.
"""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from bridge.exports import SLOTS
from networks.config import Config, Part
from networks.inputs import Inputs, Nodes, Text

LARGEST_SCORE = 60  # of attention over edges, whose softmax then needs no maximum


def normalise(x: Tensor) -> Tensor:
    """Layer normalisation with no gain or bias: the next linear layer has those."""
    return functional.layer_norm(x, [int(x.shape[-1])])


def sum_by(values: Tensor, owners: Tensor, count: int) -> Tensor:
    """[count, width]: the sums of the rows of values that have each owner."""
    zeros = values.new_zeros(count, values.shape[1])
    return zeros.scatter_add(0, owners[:, None].expand_as(values), values)


def mean_by(values: Tensor, owners: Tensor, count: int) -> Tensor:
    sums = sum_by(functional.pad(values.float(), (0, 1), value=1), owners, count)
    return sums[:, :-1] / sums[:, -1:]


def softmax_by(scores: Tensor, owners: Tensor, count: int) -> Tensor:
    weights = scores.float().clamp(-LARGEST_SCORE, LARGEST_SCORE).exp()
    return weights / sum_by(weights, owners, count).index_select(0, owners)


def attend_along(query: Tensor, keys: Tensor, values: Tensor, target: Tensor, heads: int) -> Tensor:
    """Attention over edges: keys, values and target have one entry an edge. A query that no edge
    reaches gets zeros."""
    count, width = map(int, query.shape)
    split = (-1, heads, width // heads)
    scores = (query.index_select(0, target) * keys).view(split).sum(-1) * split[2] ** -0.5
    messages = values.reshape(split) * softmax_by(scores, target, count)[..., None]
    return sum_by(messages.flatten(1), target, count)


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
        edge = functional.embedding(kind, self.edges.view(-1, self.width))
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
    def forward(self, chunks: Tensor, outputs: int | None = None) -> Tensor:
        """Gives the first `outputs` positions of each chunk, or all."""
        projected = self.project(normalise(chunks)).unflatten(2, (3, self.heads, -1))
        query, key, value = projected.permute(2, 0, 3, 1, 4).unbind()
        attended = functional.scaled_dot_product_attention(query[:, :, :outputs], key, value)
        return self.finish(chunks[:, :outputs], attended.transpose(1, 2).flatten(2))


class Exchange(nn.Module):
    """Cross-attention along links: one direction of ProgSG's equation 3, and MORPH's."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        width = config.encoder_width
        self.width, self.heads = config.encoder_width, config.encoder_heads
        self.query = nn.Linear(width, width)
        self.offer = nn.Linear(width, 2 * width)
        self.merge = nn.Linear(width, width)

    def forward(self, x: Tensor, others: Tensor, target: Tensor, source: Tensor) -> Tensor:
        """What x gains."""
        keys, values = (
            self.offer(normalise(others)).index_select(0, source).split(self.width, dim=1)
        )
        attended = attend_along(self.query(normalise(x)), keys, values, target, self.heads)
        change: Tensor = self.merge(attended.relu())
        return change


class PragmaLayer(nn.Module):
    """HARP's pragma MLPs: one for each of a row's slots, and one that merges their outputs."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.slots = nn.ModuleList(nn.Linear(2 * width, width) for _ in range(SLOTS))
        self.merge = nn.Linear(SLOTS * width, width)
        self.down = nn.Linear(width, width)

    def forward(self, blocks: Tensor, values: Tensor) -> Tensor:
        """What blocks [rows, width] gain from values [rows, 3, width]."""
        inputs = torch.cat([normalise(blocks)[:, None].expand_as(values), values], dim=2)
        hidden = [mlp(x) for mlp, x in zip(self.slots, inputs.unbind(1), strict=True)]
        change: Tensor = self.down(self.merge(torch.cat(hidden, dim=1).relu()).relu())
        return change


class JointLayer(nn.Module):
    """The weights of one step of both encoders, as far as the variant has them."""

    def __init__(self, config: Config, index: int) -> None:
        super().__init__()
        if config.has(Part.SOURCE):
            self.source = SourceLayer(
                config.encoder_width, config.encoder_hidden, config.encoder_heads
            )
        if config.has(Part.EXCHANGE):
            self.to_blocks = Exchange(config)
            self.to_chunks = Exchange(config)
        if config.has(Part.QUERIES) and index % 2 == 0:
            self.to_queries = Exchange(config)
        if config.has(Part.GRAPH):
            self.graph = GraphLayer(config)


@dataclass
class States:
    """All are normalised. What a variant lacks is zero, or has no entries."""

    nodes: Tensor  # [nodes, width] by jumping knowledge: the maximum over the layers
    early_nodes: Tensor  # likewise, over the first graph layers, which see no text
    tokens: Tensor  # [chunks, chunk or 1, width]; a chunk's first position is its summary
    queries: Tensor  # [programs, queries, width]
    blocks: Tensor  # [rows, width]
    graph: Tensor  # [programs, width] the graph summary; with queries, their mean
    source: Tensor  # [programs, width] the mean of the chunks' summaries

    def rows(self, batch: Inputs) -> Tensor:
        summaries = torch.cat([self.graph, self.source], dim=1)
        return torch.cat([self.blocks, summaries.index_select(0, batch.row_owners)], dim=1)


class Encoder(nn.Module):
    """Another fusion overrides `exchange`, or `states`."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config, width = config, config.encoder_width
        if config.has(Part.GRAPH):
            self.node_kinds = table(len(config.node_kinds), width)
            self.node_words = table(len(config.node_words), width)
            self.magnitude = nn.Parameter(torch.randn(1, width))
            self.gates = nn.Parameter(torch.zeros(2, width))  # of the first and the last pooling
            self.graph = nn.ModuleList(GraphLayer(config) for _ in range(config.graph_layers))
        if config.has(Part.SOURCE):
            self.token_words = table(len(config.token_words), width)
            self.positions = table(config.chunk, width)
        if config.has(Part.QUERIES):
            self.queries = table(config.queries, width)
        if config.reads_designs or config.has(Part.CAPTION):
            self.extra_words = table(len(config.extra_words), 2 * width)  # a vector and a slope
        if config.has(Part.BLOCKS) if config.pragmas else config.decoders:
            self.pragmas = PragmaLayer(width)
        self.layers = [JointLayer(config, index) for index in range(config.joint_layers)]
        self.joint = nn.ModuleList(self.layers)

    def embed_extra(self, words: Tensor, magnitudes: Tensor) -> Tensor:
        """Zero for a word that is no extra one."""
        padded = functional.pad(self.extra_words, (0, 0, self.config.blank + 1, 0))
        vector, slope = functional.embedding(words, padded).chunk(2, dim=-1)
        return torch.addcmul(vector, slope, magnitudes[..., None])

    def embed_slots(self, batch: Inputs) -> Tensor:
        return self.embed_extra(batch.slots[..., 0].long(), batch.slots[..., 1])

    def embed_text(self, text: Text) -> Tensor:
        """[chunks, chunk - 1, width], without positions."""
        padded = functional.pad(self.token_words, (0, 0, 0, 1 + len(self.config.extra_words)))
        words = functional.embedding(text.words, padded)
        if self.config.pragmas or self.config.has(Part.CAPTION):
            return words + self.embed_extra(text.words, text.magnitudes)
        return words

    def pool(self, known: Tensor, gate: int, batch: Inputs) -> Tensor:
        scores = (known * self.gates[gate]).sum(1, keepdim=True)
        shares = softmax_by(scores, batch.nodes.owners, batch.count)
        return sum_by(shares * known, batch.nodes.owners, batch.count)

    def start_graph(self, batch: Inputs) -> tuple[Tensor, Tensor]:
        """The nodes after the first graph layers and the pragma MLPs, and their maxima so far."""
        graph, values = batch.nodes, self.embed_slots(batch) if self.config.pragmas else None
        nodes = (
            functional.embedding(graph.kinds, self.node_kinds)
            + functional.embedding(graph.words, self.node_words)
            + graph.magnitudes[:, None] * self.magnitude
        )
        if values is not None:
            nodes = nodes + sum_by(values.flatten(0, 1), graph.slots.flatten(), len(nodes))
        known = nodes
        for layer in self.graph:
            nodes = layer(nodes, graph.edges)
            known = torch.maximum(known, nodes)
        if values is not None and self.config.has(Part.BLOCKS):
            nodes = add_to_blocks(
                nodes, graph, self.pragmas(nodes.index_select(0, graph.blocks), values)
            )
            known = torch.maximum(known, nodes)
        return nodes, known

    def start_text(self, text: Text, opening: Tensor | None = None) -> Tensor:
        """[chunks, chunk, width]. opening has a vector for each program's summary tokens."""
        words = self.embed_text(text)
        if opening is None:
            return functional.pad(words, (0, 0, 1, 0)) + self.positions
        summaries = opening.index_select(0, text.owners)[:, None]
        return torch.cat([summaries, words], dim=1) + self.positions

    def exchange(
        self, index: int, nodes: Tensor, chunks: Tensor, batch: Inputs
    ) -> tuple[Tensor, Tensor]:
        """Comes between joint layer index's transformer and its graph layer."""
        if not self.config.has(Part.EXCHANGE):
            return nodes, chunks
        layer, (row, chunk) = self.layers[index], batch.pairs
        blocks, summaries = nodes.index_select(0, batch.nodes.blocks), chunks[:, 0]
        nodes = add_to_blocks(nodes, batch.nodes, layer.to_blocks(blocks, summaries, row, chunk))
        summaries = summaries + layer.to_chunks(summaries, blocks, chunk, row)
        return nodes, torch.cat([summaries[:, None], chunks[:, 1:]], dim=1)

    def read_with_queries(
        self, known: Tensor, batch: Inputs, tokens: bool = False, unimodal: bool = False
    ) -> tuple[Tensor, Tensor]:
        """MORPH's transformer on the nodes' final states: its queries and chunks, normalised.

        The queries stand before each chunk, and are averaged over the chunks after each layer.
        With unimodal, queries and text do not attend to each other.
        """
        count, owners, device = self.config.queries, batch.text.owners, known.device
        queries, chunks = self.queries.expand(batch.count, -1, -1), self.start_text(batch.text)
        target = (count * batch.nodes.owners[:, None] + torch.arange(count, device=device)).ravel()
        source = torch.arange(len(target), device=device) // count
        for index, layer in enumerate(self.layers):
            if index % 2 == 0:
                gain = layer.to_queries(queries.flatten(0, 1), known, target, source)
                queries = queries + gain.view_as(queries)
            is_short = layer is self.layers[-1] and not tokens
            if unimodal:
                queries, chunks = (
                    layer.source(queries),
                    layer.source(chunks, 1 if is_short else None),
                )
                continue
            both = torch.cat([queries.index_select(0, owners), chunks], dim=1)
            both = layer.source(both, count + 1 if is_short else None)
            queries = mean_by(both[:, :count].flatten(1), owners, batch.count).view_as(queries)
            chunks = both[:, count:]
        return normalise(queries), normalise(chunks)

    def states(self, batch: Inputs, tokens: bool = False, unimodal: bool = False) -> States:
        """Without tokens, the last layer computes only the chunks' summaries."""
        config, width = self.config, self.config.encoder_width
        has_graph, has_queries = config.has(Part.GRAPH), config.has(Part.QUERIES)
        is_joint = config.has(Part.SOURCE) and not has_queries
        graph = source = batch.slots.new_zeros(batch.count, width)
        nodes, known = self.start_graph(batch) if has_graph else (graph[:0], graph[:0])
        early, chunks, queries = normalise(known), graph[:0, None], graph[:, None][:, :0]
        if is_joint:
            opening = self.pool(early, 0, batch) if config.has(Part.SUMMARY) else None
            chunks = self.start_text(batch.text, opening)
        for index, layer in enumerate(self.layers):
            if is_joint:
                chunks = layer.source(chunks, None if tokens or layer is not self.layers[-1] else 1)
                nodes, chunks = self.exchange(index, nodes, chunks, batch)
            if has_graph:
                nodes = layer.graph(nodes, batch.nodes.edges)
                known = torch.maximum(known, nodes)

        known, chunks = normalise(known), normalise(chunks)
        if has_queries:
            queries, chunks = self.read_with_queries(known, batch, tokens, unimodal)
            graph = queries.mean(1)
        elif has_graph:
            graph = self.pool(known, 1, batch)
        if config.has(Part.SOURCE):
            source = mean_by(chunks[:, 0], batch.text.owners, batch.count)
        return States(known, early, chunks, queries, self.blocks(known, batch), graph, source)

    def blocks(self, known: Tensor, batch: Inputs) -> Tensor:
        """Decoders need pragma values: where the encoders read none, they enter here."""
        if self.config.has(Part.GRAPH):
            blocks = known.index_select(0, batch.nodes.blocks)
        else:
            blocks = known.new_zeros(batch.rows, known.shape[1])
        if self.config.decoders and not self.config.pragmas:
            return normalise(blocks + self.pragmas(blocks, self.embed_slots(batch)))
        return blocks

    def forward(self, batch: Inputs) -> Tensor:
        """[rows, 3 * width]: the row's block, its program's graph summary and its source summary.
        The programs' rows follow one another."""
        return self.states(batch).rows(batch)


def add_to_blocks(nodes: Tensor, graph: Nodes, change: Tensor) -> Tensor:
    return nodes + sum_by(change, graph.blocks, int(nodes.shape[0]))
