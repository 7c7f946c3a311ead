"""The network's dimensions and vocabularies: the metadata of a checkpoint, and so of its blob."""

from dataclasses import dataclass, field, fields
from enum import Flag, auto
from typing import Any

from bridge import exports

Names = tuple[str, ...]


class Part(Flag):
    """What a variant's encoders are made of."""

    GRAPH = auto()
    BLOCKS = auto()  # HARP's block nodes, and its pragma MLPs on them
    SOURCE = auto()
    SUMMARY = auto()  # the graph's opens each chunk of tokens
    EXCHANGE = auto()  # between block nodes and summary tokens
    QUERIES = auto()  # MORPH's
    CAPTION = auto()


_BOTH = Part.GRAPH | Part.BLOCKS | Part.SOURCE
VARIANTS = {
    "gnn-dse": Part.GRAPH,
    "harp": Part.GRAPH | Part.BLOCKS,
    "source": Part.SOURCE,
    "progsg-ca": _BOTH,
    "progsg-si": _BOTH | Part.SUMMARY,
    "progsg": _BOTH | Part.SUMMARY | Part.EXCHANGE,
    "morph2": _BOTH | Part.QUERIES,
    "morph3": _BOTH | Part.QUERIES | Part.CAPTION,
}


def library_names() -> dict[str, Any]:
    """The fields of a Config that the library, as it is built now, decides."""
    names = dict(vars(exports.vocabulary()))
    names["features"] = names.pop("feature_names")
    names["fixed_features"] = names.pop("fixed_names")
    names["relations"] = names.pop("relation_names")
    return names


@dataclass(frozen=True)
class Config:
    rules_version: int
    targets: Names  # those that had training labels
    features: Names
    fixed_features: Names
    relations: Names
    node_words: Names
    token_words: Names
    node_kinds: Names
    edge_kinds: Names
    extra_words: Names = field(default_factory=lambda: exports.vocabulary().extra_words)

    width: int = 64  # this and the next three: the design stage
    hidden: int = 128
    heads: int = 4
    layers: int = 3
    recall: int = 256  # the width of a hidden layer from the encoders to the design stage, or 0

    encoder_width: int = 32
    encoder_hidden: int = 64
    encoder_heads: int = 2
    graph_layers: int = 2  # before the graph summary is taken
    joint_layers: int = 2  # each a transformer layer, an exchange and a graph layer
    chunk: int = 64  # tokens, the summary among them
    reach: int = 32  # a block exchanges with the chunks at most this far from its own

    variant: str = "progsg"
    pragmas: bool = False  # the encoders read pragma values, and so run for every design
    decoders: bool = False  # MLPs on pooled summaries, in place of the design stage
    queries: int = 8  # MORPH's
    decoder_width: int = 64  # of the first hidden layer; each further one has half, or 16
    decoder_layers: int = 3  # hidden ones

    def __post_init__(self) -> None:
        if min(self.heads, self.encoder_heads, self.queries) < 1:
            raise ValueError("there must be at least one head and one query")
        sizes = (self.hidden, self.encoder_hidden, self.chunk, self.decoder_width)
        per_head = (self.width / self.heads, self.encoder_width / self.encoder_heads)
        if any(size <= 0 or size % 16 for size in (*sizes, *per_head)):
            raise ValueError("hidden widths, chunks and each head's width must be multiples of 16")
        if self.recall < 0 or self.recall % 16:
            raise ValueError("recall must be zero or a multiple of 16")
        if min(self.layers, self.graph_layers, self.joint_layers, self.decoder_layers) < 1:
            raise ValueError("each stage needs at least one layer")
        if self.variant not in VARIANTS:
            raise ValueError(f"the variant is one of {', '.join(VARIANTS)}, not {self.variant!r}")

    def has(self, part: Part) -> bool:
        return part in VARIANTS[self.variant]

    @property
    def reads_designs(self) -> bool:
        """Whether the encoders' output depends on the design."""
        return self.pragmas or self.decoders

    @property
    def blank(self) -> int:
        """The word that fills up a chunk. Token words come before it, and extra words after."""
        return len(self.token_words)

    @classmethod
    def for_library(cls, targets: Names, **dimensions: Any) -> "Config":
        return cls(targets=targets, **library_names(), **dimensions)

    def to_metadata(self) -> dict[str, str]:
        return {
            name: "\n".join(value) if isinstance(value, tuple) else str(value).lower()
            for name, value in vars(self).items()
        }

    @classmethod
    def from_metadata(cls, metadata: dict[str, str]) -> "Config":
        """What the metadata leaves out takes its default, but that it then has no recall."""
        metadata = {"recall": "0"} | metadata
        readers: dict[Any, Any] = {
            int: int,
            str: str,
            bool: lambda text: bool(("false", "true").index(text)),
            Names: lambda text: tuple(text.splitlines()),
        }
        stated = (item for item in fields(cls) if item.name in metadata)
        try:
            return cls(**{item.name: readers[item.type](metadata[item.name]) for item in stated})
        except TypeError as error:
            raise ValueError("the metadata does not list a network's features and words") from error
