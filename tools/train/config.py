"""The network's dimensions and vocabularies: the metadata of a checkpoint, and so of its blob."""

from dataclasses import dataclass, fields
from typing import Any

import exports

Names = tuple[str, ...]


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

    width: int = 64  # this and the next three: the design stage
    hidden: int = 128
    heads: int = 4
    layers: int = 3

    encoder_width: int = 32
    encoder_hidden: int = 64
    encoder_heads: int = 2
    graph_layers: int = 2  # before the graph summary is taken
    joint_layers: int = 2  # each a transformer layer, an exchange and a graph layer
    chunk: int = 64  # tokens, the summary among them
    reach: int = 32  # a block exchanges with the chunks at most this far from its own

    def __post_init__(self) -> None:
        sizes = (self.hidden, self.encoder_hidden, self.chunk)
        per_head = (self.width / self.heads, self.encoder_width / self.encoder_heads)
        if any(size <= 0 or size % 16 for size in (*sizes, *per_head)):
            raise ValueError("hidden widths, chunks and each head's width must be multiples of 16")
        if min(self.layers, self.graph_layers, self.joint_layers) < 1:
            raise ValueError("each stage needs at least one layer")

    @classmethod
    def for_library(cls, targets: Names, **dimensions: Any) -> "Config":
        return cls(targets=targets, **library_names(), **dimensions)

    def to_metadata(self) -> dict[str, str]:
        return {
            name: str(value) if isinstance(value, int) else "\n".join(value)
            for name, value in vars(self).items()
        }

    @classmethod
    def from_metadata(cls, metadata: dict[str, str]) -> "Config":
        values: dict[str, Any] = {}
        for field in fields(cls):
            text = metadata[field.name]
            values[field.name] = int(text) if field.type is int else tuple(text.splitlines())
        return cls(**values)
