/* A blob in; out, the weights of its encoders. Every variant is a choice of the same parts, and a
 * tensor has the same name in all that have it. */
#ifndef PROGSG__VARIANTS_H
#define PROGSG__VARIANTS_H

#include "../nn/layers.h"
#include "slots.h"

enum { PROGSG__MAX_LAYERS = 64, PROGSG__MAX_CHUNK = 512, PROGSG__MAX_QUERIES = 128 };

enum {
    PROGSG__WITH_GRAPH = 1,
    PROGSG__WITH_BLOCKS = 2, /* HARP's block nodes, and its pragma MLPs on them */
    PROGSG__WITH_SOURCE = 4,
    PROGSG__WITH_SUMMARY = 8,   /* the graph's opens each chunk of tokens */
    PROGSG__WITH_EXCHANGE = 16, /* between block nodes and summary tokens */
    PROGSG__WITH_QUERIES = 32,  /* MORPH's */
    PROGSG__WITH_CAPTION = 64,
    PROGSG__WITH_BOTH = PROGSG__WITH_GRAPH | PROGSG__WITH_BLOCKS | PROGSG__WITH_SOURCE,

    /* The two switches */
    PROGSG__WITH_PRAGMAS = 128, /* the encoders read pragma values, and so run for every design */
    PROGSG__WITH_DECODERS = 256 /* in place of the design stage */
};

typedef struct progsg__graph_layer {
    progsg__matrix project; /* to a query, a key, a value and a skip */
    const float *edges;     /* [kind][direction][width] */
} progsg__graph_layer;

typedef struct progsg__exchange {
    progsg__matrix query, offer, merge;
} progsg__exchange;

/* HARP's pragma MLPs: one for each of a row's slots, and one that merges their outputs. */
typedef struct progsg__pragma_layer {
    progsg__matrix slots[PROGSG__ROW_SLOTS], merge, down;
} progsg__pragma_layer;

typedef struct progsg__joint_layer {
    progsg__transformer source;
    progsg__exchange to_blocks, to_chunks, to_queries; /* the last in every other layer */
    progsg__graph_layer graph;
} progsg__joint_layer;

/* What the variant lacks is zero. */
typedef struct progsg__encoder {
    unsigned parts;
    progsg__shape shape;
    size_t graph_count, joint_count, query_count;
    size_t chunk; /* tokens, the summary among them */
    size_t reach; /* a block exchanges with the chunks at most this far from its own */
    const float *node_kinds, *node_words, *magnitude, *token_words, *positions, *gates, *queries;
    const float *extra_words; /* [word][a vector, and one that its magnitude scales][width] */
    progsg__graph_layer *graph;
    progsg__joint_layer *joint;
    progsg__pragma_layer pragmas;
} progsg__encoder;

#define PROGSG__BIND(blob, key, names) progsg__bind_names(blob, key, names, PROGSG__COUNT(names))

/* The parts and switches that the metadata asks for. */
PROGSG__FN unsigned progsg__variant_parts(const progsg__blob *blob) {
    static const char names[] =
        "progsg, progsg-si, progsg-ca, source, harp, gnn-dse, morph2, morph3";
    static const unsigned parts[] = {
        PROGSG__WITH_BOTH | PROGSG__WITH_SUMMARY | PROGSG__WITH_EXCHANGE,
        PROGSG__WITH_BOTH | PROGSG__WITH_SUMMARY,
        PROGSG__WITH_BOTH,
        PROGSG__WITH_SOURCE,
        PROGSG__WITH_GRAPH | PROGSG__WITH_BLOCKS,
        PROGSG__WITH_GRAPH,
        PROGSG__WITH_BOTH | PROGSG__WITH_QUERIES,
        PROGSG__WITH_BOTH | PROGSG__WITH_QUERIES | PROGSG__WITH_CAPTION};
    return parts[progsg__blob_choice(blob, "variant", names)] |
           progsg__blob_choice(blob, "pragmas", "false, true") * PROGSG__WITH_PRAGMAS |
           progsg__blob_choice(blob, "decoders", "false, true") * PROGSG__WITH_DECODERS;
}

static progsg__graph_layer progsg__graph_layer_load(const progsg__blob *blob,
                                                    progsg__tensor_name name, size_t width,
                                                    const progsg__binding *kinds) {
    progsg__graph_layer layer;
    layer.project = progsg__load_matrix(blob, name.text, "project", 4 * width, width, NULL);
    layer.edges = progsg__load_named_table(blob, name.text, "edges", kinds, 2 * width);
    return layer;
}

static void progsg__encoder_load_graph(progsg__encoder *encoder, const progsg__blob *blob) {
    size_t width = encoder->shape.width;
    progsg__binding kinds = PROGSG__BIND(blob, "node_kinds", progsg__node_kind_names);
    progsg__binding words = PROGSG__BIND(blob, "node_words", progsg__node_words);
    progsg__binding edges = PROGSG__BIND(blob, "edge_kinds", progsg__edge_kind_names);
    encoder->node_kinds = progsg__load_named_table(blob, "encoder", "node_kinds", &kinds, width);
    encoder->node_words = progsg__load_named_table(blob, "encoder", "node_words", &words, width);
    encoder->magnitude = progsg__load_table(blob, "encoder", "magnitude", 1, width);
    encoder->gates = progsg__load_table(blob, "encoder", "gates", 2, width);
    encoder->graph_count = progsg__blob_number(blob, "graph_layers", PROGSG__MAX_LAYERS);
    encoder->graph = PROGSG__KEEP(blob->job, progsg__graph_layer, encoder->graph_count);
    for (int i = 0; i < (int)encoder->graph_count; i++)
        encoder->graph[i] =
            progsg__graph_layer_load(blob, progsg__name_in("encoder", "graph", i), width, &edges);
    for (int i = 0; i < (int)encoder->joint_count; i++) {
        progsg__tensor_name name = progsg__name_in("encoder", "joint", i);
        encoder->joint[i].graph =
            progsg__graph_layer_load(blob, progsg__name_in(name.text, "graph", -1), width, &edges);
    }
}

static progsg__exchange progsg__exchange_load(const progsg__blob *blob, const char *parent,
                                              const char *child, size_t width) {
    progsg__tensor_name name = progsg__name_in(parent, child, -1);
    progsg__exchange exchange;
    exchange.query = progsg__load_matrix(blob, name.text, "query", width, width, NULL);
    exchange.offer = progsg__load_matrix(blob, name.text, "offer", 2 * width, width, NULL);
    exchange.merge = progsg__load_matrix(blob, name.text, "merge", width, width, NULL);
    return exchange;
}

static void progsg__encoder_load_source(progsg__encoder *encoder, const progsg__blob *blob) {
    size_t width = encoder->shape.width;
    progsg__binding words = PROGSG__BIND(blob, "token_words", progsg__token_words);
    encoder->chunk = progsg__blob_number(blob, "chunk", PROGSG__MAX_CHUNK);
    encoder->reach = progsg__blob_number(blob, "reach", 1024);
    if (encoder->chunk < 2) PROGSG__BLOB_FAIL(blob, "the weights blob's 'chunk' holds no token");
    encoder->token_words = progsg__load_named_table(blob, "encoder", "token_words", &words, width);
    encoder->positions = progsg__load_table(blob, "encoder", "positions", encoder->chunk, width);
    if (encoder->parts & PROGSG__WITH_QUERIES) {
        encoder->query_count = progsg__blob_number(blob, "queries", PROGSG__MAX_QUERIES);
        encoder->queries =
            progsg__load_table(blob, "encoder", "queries", encoder->query_count, width);
    }
    for (int i = 0; i < (int)encoder->joint_count; i++) {
        progsg__joint_layer *layer = &encoder->joint[i];
        progsg__tensor_name name = progsg__name_in("encoder", "joint", i);
        progsg__tensor_name source = progsg__name_in(name.text, "source", -1);
        layer->source = progsg__load_transformer(blob, source.text, encoder->shape, NULL);
        if (encoder->queries && i % 2 == 0)
            layer->to_queries = progsg__exchange_load(blob, name.text, "to_queries", width);
        if (!(encoder->parts & PROGSG__WITH_EXCHANGE)) continue;
        layer->to_blocks = progsg__exchange_load(blob, name.text, "to_blocks", width);
        layer->to_chunks = progsg__exchange_load(blob, name.text, "to_chunks", width);
    }
}

static void progsg__pragma_layer_load(progsg__pragma_layer *layer, const progsg__blob *blob,
                                      size_t width) {
    const char *name = "encoder.pragmas";
    for (int i = 0; i < PROGSG__ROW_SLOTS; i++) {
        progsg__tensor_name slot = progsg__name_in("", "slots", i);
        layer->slots[i] = progsg__load_matrix(blob, name, slot.text, width, 2 * width, NULL);
    }
    layer->merge = progsg__load_matrix(blob, name, "merge", width, PROGSG__ROW_SLOTS * width, NULL);
    layer->down = progsg__load_matrix(blob, name, "down", width, width, NULL);
}

PROGSG__FN const progsg__encoder *progsg__encoder_load(const progsg__blob *blob, unsigned parts) {
    progsg__encoder *encoder = PROGSG__KEEP(blob->job, progsg__encoder, 1);
    encoder->parts = parts;
    encoder->shape = progsg__load_shape(blob, "encoder_width", "encoder_hidden", "encoder_heads");
    encoder->joint_count = progsg__blob_number(blob, "joint_layers", PROGSG__MAX_LAYERS);
    encoder->joint = PROGSG__KEEP(blob->job, progsg__joint_layer, encoder->joint_count);
    if (parts & PROGSG__WITH_GRAPH) progsg__encoder_load_graph(encoder, blob);
    if (parts & PROGSG__WITH_SOURCE) progsg__encoder_load_source(encoder, blob);
    if (parts & (PROGSG__WITH_PRAGMAS | PROGSG__WITH_DECODERS | PROGSG__WITH_CAPTION)) {
        progsg__binding words = PROGSG__BIND(blob, "extra_words", progsg__extra_words);
        encoder->extra_words = progsg__load_named_table(blob, "encoder", "extra_words", &words,
                                                        2 * encoder->shape.width);
    }
    /* Decoders need pragma values. If the encoders read none, these MLPs follow them. */
    if (parts & (parts & PROGSG__WITH_PRAGMAS ? PROGSG__WITH_BLOCKS : PROGSG__WITH_DECODERS))
        progsg__pragma_layer_load(&encoder->pragmas, blob, encoder->shape.width);
    return encoder;
}

#endif
